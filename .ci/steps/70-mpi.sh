# The sharded recipe under a real launcher, on this machine alone, against a single run.
source .ci/lib.sh
debian openmpi-bin python3

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir logs
"$SHARED/tools/make-nccl-log" --ranks 64 --calls 100 --fault stall --culprit 37 |
  awk -F: '/NCCL/ { print > ("logs/" $2 ".log") }'
cp -r "$SHARED"/corpus/{torch,msprof,nsys} logs/
chmod -R u+w logs
"$PROFSIFT" parse logs --format json -o single.json 2>/dev/null
grep -q '"subject":"rank 37"' single.json

launch=(mpirun --host localhost:4 -n 4 --bind-to none --mca oob_tcp_if_include lo)
[ "$(id -u)" != 0 ] || launch+=(--allow-run-as-root)
for shard in auto local; do
  "${launch[@]}" "$PROFSIFT" parse logs --shard $shard --format partial -o "$shard/{task}" 2>launch.err </dev/null ||
    { cat launch.err; exit 1; }
  [ "$(ls $shard | wc -l)" = 4 ]
  "$PROFSIFT" parse $shard --format json -o merged.json 2>/dev/null
  python3 -c 'import json, sys; a, b = (json.load(open(p))["tables"] for p in sys.argv[1:]); sys.exit(a != b)' single.json merged.json
  echo "--shard $shard: 4 parts merge into the single run's tables"
done
