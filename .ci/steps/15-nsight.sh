# The real nsys and ncu, for the steps that compare with them or drive them.
source .ci/lib.sh
version=2026.1.0
conda_forge nsight --no-deps "nsight-compute=$version.9"

# Nsight Compute ships a whole nsys for its own use, but does not put it on the path.
host="../nsight-compute-$version/host/target-linux-x64"
ln -sfn "$host/nsys" "$CI_TOOLS/nsight/bin/nsys"
ln -sfn "${host#../}/nvtx/include" "$CI_TOOLS/nsight/nvtx-include"
"$CI_TOOLS/nsight/bin/nsys" --version
"$CI_TOOLS/nsight/bin/ncu" --version | tail -n 1
