# The dependencies in pyproject.toml, less Snakemake, which the host has. A test keeps the two in step.
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - astroml>=1.0.2,<2
  - astropy>=7,<9
  - filelock>=3.12
  - h5py>=3.12,<4
  - jinja2>=3.1,<4
  - lightgbm>=4.6,<5
  - matplotlib>=3.10,<4
  - mlflow>=3.10,<4
  - numba>=0.61,<1
  - numpy>=2,<3
  - pandas>=2.2,<4
  - pooch>=1.8,<2
  - pyarrow>=20
  - pydantic>=2.10,<3
  - pygments>=2.17,<3
  - pyvo>=1.7,<2
  - pyyaml>=6,<7
  - requests>=2.31,<3
  - scikit-learn>=1.8,<2
  - scipy>=1.15,<2
  - skops>=0.13,<1
  - tqdm>=4.66,<5
