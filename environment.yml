# The same dependencies as pyproject.toml. The -base and -core builds leave out Qt and pandoc.
name: slicehelpers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - charset-normalizer>=3.4.0
  - ipykernel>=6.29.5
  - ipywidgets>=8.1.5
  - jinja2>=3.1.4
  - joblib>=1.4.2
  - jupyterlab>=4.3.0
  - latex2mathml>=3.77.0
  - matplotlib-base>=3.9.2
  - nbclient>=0.10.0
  - nbconvert-core>=7.16.6
  - nbformat>=5.10.4
  - numpy>=2.0.2
  - openpyxl>=3.1.5
  - pandas>=2.2.3
  - pillow>=11.0.0
  - pyarrow>=17.0.0
  - scikit-learn>=1.6.0
  - scipy>=1.14.1
  - seaborn-base>=0.13.2
  - threadpoolctl>=3.5.0
  - tqdm>=4.66.5
  - pip
  - pip:
      - -e .
