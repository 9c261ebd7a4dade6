conda:
  source: conda-forge's repodata and the recipes of these packages
  interpreter: python
  # conda adds this to the interpreter's dependencies.
  installer: pip
  # Where neither the environment file nor .condarc names one, as for micromamba.
  channel: conda-forge
  # These hold libraries that a wheel of the package which depends on them would hold itself.
  parts: [libtorch, tensorflow-base, libtensorflow_cc, libtensorflow_framework, pyarrow-core, arrow-cpp,
    libarrow, libarrow-acero, libarrow-compute, libarrow-dataset, libarrow-substrait, libparquet]
  # A package that depends on the interpreter stands for the Python project of its own name, unless it
  # is listed here as CONDA=PROJECT.
  projects: [pytorch=torch, pytorch_cluster=torch-cluster, pytorch_geometric=torch-geometric,
    pytorch_scatter=torch-scatter, pytorch_sparse=torch-sparse, pytorch_spline_conv=torch-spline-conv,
    torchtriton=triton, tensorflow-base=tensorflow, pyarrow-core=pyarrow, py-opencv=opencv-python,
    py-opencv=opencv-python-headless, py-xgboost=xgboost, py-lief=lief, pytables=tables, pyqt=pyqt5,
    faiss=faiss-cpu, brotli-python=brotli, msgpack-python=msgpack, mujoco-python=mujoco,
    ortools-python=ortools, pvlib-python=pvlib, qdldl-python=qdldl, soxr-python=soxr,
    sentencepiece-python=sentencepiece, openexr-python=openexr, pysoundfile=soundfile,
    astropy-base=astropy, cupy-core=cupy, cvxpy-base=cvxpy, dask-core=dask, fastapi-core=fastapi,
    geopandas-base=geopandas, jupyterhub-base=jupyterhub, matplotlib-base=matplotlib, mne-base=mne,
    modin-core=modin, napari-base=napari, nbconvert-core=nbconvert, pandera-base=pandera, pymc-base=pymc,
    pytensor-base=pytensor, qtconsole-base=qtconsole, ray-core=ray, seaborn-base=seaborn, vtk-base=vtk,
    python-annoy=annoy, python-avro=avro, python-blosc=blosc, python-blosc2=blosc2, python-build=build,
    python-clang=clang, python-confluent-kafka=confluent-kafka, python-duckdb=duckdb,
    python-eccodes=eccodes, python-fastjsonschema=fastjsonschema, python-flatbuffers=flatbuffers,
    python-gmsh=gmsh, python-graphviz=graphviz, python-gssapi=gssapi, python-hdfs=hdfs,
    python-igraph=igraph, python-installer=installer, python-isal=isal, python-kaleido=kaleido,
    python-kubernetes=kubernetes, python-libarchive-c=libarchive-c, python-librt=librt, python-lmdb=lmdb,
    python-sounddevice=sounddevice, python-symengine=symengine, python-tzdata=tzdata, python-uv=uv,
    python-wget=wget, python-xxhash=xxhash, python-zlib-ng=zlib-ng, docker-py=docker, redis-py=redis]
