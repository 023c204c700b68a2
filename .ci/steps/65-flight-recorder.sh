# Dumps that the real PyTorch writes, as pickle and as JSON, of a healthy job and a stalled one.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GLOO_SOCKET_IFNAME=lo TORCH_FR_BUFFER_SIZE=100

for job in healthy stall; do
  ranks=()
  for rank in 0 1 2; do
    timeout 300 "$CI_TOOLS/python/bin/python" tests/programs/stalling_job.py "$work/$job" $rank 3 $job &
    ranks+=($!)
  done
  for pid in "${ranks[@]}"; do wait "$pid"; done
done

for form in pickle json; do
  "$PROFSIFT" check "$work/healthy/$form" --deny info --table nccl.flight --where last_seq=3 --expect 'rows == 3'
  "$PROFSIFT" check "$work/stall/$form" --table findings \
    --where rule=nccl.rank_behind --where severity=warning --where 'subject=rank 2' --expect 'rows == 1'
done
