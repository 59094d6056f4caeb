# The dependencies in pyproject.toml, less Snakemake, which the host has. A test keeps the two in step.
channels:
  - conda-forge
dependencies:
  - python>=3.14
  - astroml>=1.0.2,<2
  - astropy>=8.0,<9
  - filelock>=4.7
  - h5py>=3.16,<4
  - jinja2>=3.1,<4
  - lightgbm>=4.7,<5
  - matplotlib>=3.11,<4
  - mlflow>=3.19,<4
  - numba>=0.68,<1
  - numpy>=2.5,<3
  - pandas>=3.1,<4
  - pooch>=1.9,<2
  - pyarrow>=26.0
  - pydantic>=2.14,<3
  - pygments>=2.21,<4
  - pyvo>=1.10,<2
  - pyyaml>=6.0,<7
  - requests>=2.34,<3
  - scikit-learn>=1.10,<2
  - scipy>=1.18,<2
  - skops>=0.16,<1
  - tqdm>=4.70,<5
