"""HDF5 as RAIL, astropy and h5py write it."""

import h5py
import numpy as np
import pyarrow as pa
import pytest
from astropy.table import MaskedColumn, Table
from helpers import Study, two_classes

from skysieve.catalogues.formats import open_catalogue
from skysieve.core.errors import SieveError

COLUMNS = {
    "id": np.array([2**60 + 1, 2, 3]),
    "g": np.array([18.5, np.nan, 20], ">f4"),
    "name": np.array([b"a", b"", b"c"]),
}


def by_h5py(group):
    def write(path):
        with h5py.File(path, "w") as file:
            file.update({group + name: values for name, values in COLUMNS.items()} | {"version": 3})

    return write


def by_tables_io(path):
    import tables_io

    tables_io.write({"photometry": COLUMNS}, str(path))


def by_astropy(path):
    table = Table(COLUMNS | {"g": MaskedColumn([18.5, 0, 20], mask=[0, 1, 0], unit="mag")})
    table.write(path, path="deep/stars", serialize_meta=True)


def read(source):
    return pa.concat_tables(map(pa.table, source.read(source.names))).to_pandas()


@pytest.mark.parametrize("write", [by_h5py(""), by_h5py("photometry/"), by_tables_io, by_astropy])
def test_each_form_gives_the_same_rows(write, tmp_path):
    write(path := tmp_path / "stars.hdf5")
    found = read(source := open_catalogue(path))
    assert found["id"].tolist() == COLUMNS["id"].tolist() and found["name"][[0, 2]].tolist() == ["a", "c"]
    np.testing.assert_array_equal(found["g"], COLUMNS["g"])
    assert source.units.get("g") == ("mag" if write is by_astropy else None)


def test_a_long_table_comes_in_batches_and_a_vector_in_columns(tmp_path):
    with h5py.File(path := tmp_path / "long.h5", "w") as file:
        file["mag"] = np.arange(600_000.0).reshape(-1, 2)
    batches = list(open_catalogue(path).read(["mag[1]"]))
    assert len(batches) > 1 and np.array_equal(
        np.concatenate([each["mag[1]"] for each in batches]), range(1, 600_000, 2)
    )


def test_one_of_several_tables_is_named():
    with h5py.File("both.h5", "w") as file:
        for group, rows in (("bright", 200), ("faint", 300)):
            file.update({f"{group}/{name}": values for name, values in two_classes(rows).assign(**{group: 1}).items()})
    with pytest.raises(SieveError, match="bright.*faint"):
        Study("both.h5")
    assert Study({"path": "both.h5", "table": "faint"}).summary["rows"]["used"] == 300


def test_pickles_and_broken_files_are_refused(tmp_path):
    with h5py.File(path := tmp_path / "frame.h5", "w") as file:
        file.create_group("frame").attrs["pandas_type"] = b"frame"
    with pytest.raises(SieveError, match="holds pickles"):
        open_catalogue(path)
    by_h5py("")(path)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(SieveError, match="frame.h5"):
        open_catalogue(path)
