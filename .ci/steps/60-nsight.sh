# Every row that profsift computes from an export or a report, against the real nsys and ncu.
source .ci/lib.sh
command -v python3 >/dev/null || debian python3

LC_ALL=C PATH="$CI_TOOLS/nsight/bin:$PATH" \
  python3 .ci/check_nsight.py "$PROFSIFT" "$SHARED/corpus/nsys" "$CI_TOOLS/nsight"
