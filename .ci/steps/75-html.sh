# One page for each kind of chart, opened in a real browser.
source .ci/lib.sh
debian chromium chromium-driver fonts-dejavu-core python3

pages=$(mktemp -d)
trap 'rm -rf "$pages"' EXIT
corpus="$SHARED/corpus"
page() { "$PROFSIFT" "${@:2}" -o "$pages/$1.html" 2>/dev/null; }

printf '%s\n' 'Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name' \
  '90.0,900,3,300.0,300.0,200,400,100.0,<script>document.title=1</script>' \
  '10.0,100,1,100.0,100.0,100,100,0.0,</title></svg><img src=x onerror=document.title=2>' >"$pages/hostile.csv"
page hostile parse "$pages/hostile.csv"
page nccl parse "$corpus/nccl/nccl-2.7.3-alltoall-send-recv.log.gz"
page trace parse "$corpus/torch/h100-qwen-causal-attention.json.gz"
page nccl-tests parse "$corpus/model/tuning-2.29.2-h100x4-allreduce-auto.log"
page msprof parse "$corpus/msprof/mix-2blocks-cann852"
page diff diff "$corpus"/torch/recsys-rank{0,1}.json.gz
page pick pick allreduce --size 1KiB..1GiB --ranks 8 --gpu h100
python3 tests/programs/browse.py "$pages"/*.html
