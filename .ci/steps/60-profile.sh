# `profile` with the real nsys, ncu and PyTorch, and the built-in kernels through the real assembler.
source .ci/lib.sh
conda_forge ptxas --no-deps cuda-nvcc-tools=12

for kernels in src/hardware/*.ptx; do
  for architecture in sm_70 sm_80 sm_90; do
    "$CI_TOOLS/ptxas/bin/ptxas" --warning-as-error --gpu-name "$architecture" "$kernels" \
      --output-file "$CI_TOOLS/kernels.cubin"
  done
done

PATH="$CI_TOOLS/nsight/bin:$CI_TOOLS/python/bin:$PATH" CPATH="$CI_TOOLS/nsight/nvtx-include" \
  cargo test --test cli -- --ignored profile_tools
