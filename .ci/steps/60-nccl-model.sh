# The picker against NCCL's own answers, and the replay against real logs.
source .ci/lib.sh
command -v python3 >/dev/null || debian python3

python3 .ci/check_nccl_model.py "$PROFSIFT" "$SHARED/corpus/model"
