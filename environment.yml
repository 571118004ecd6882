# Everything that Undula needs, from conda-forge, for a machine without root:
#
#     conda env create -f environment.yml && conda activate undula && pip install .
#
# For the GPU code, have nvcc 12 or later on the path, as a cluster's `module load cuda` puts it.
name: undula
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - gcc=12  # the oldest that will do, and one that every CUDA from 12.0 on accepts
  - gxx=12
  - cmake>=3.25
  - ninja
  - pkg-config
  - cli11
  - eigen
  - fftw
  - fmt
  - hdf5
  - libsndfile
  - nlohmann_json
  - tomlplusplus
  - h5py
  - matplotlib-base
  - numpy
  - tqdm
