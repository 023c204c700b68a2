# Operator costs against PyTorch's FLOP counter and against PyProf's own output.
python="$CI_TOOLS/python/bin/python"
"$python" .ci/check_torch_flops.py "$PROFSIFT"
"$python" .ci/check_pyprof.py "$PROFSIFT" "$SHARED/corpus/pyprof"
