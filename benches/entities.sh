#!/usr/bin/env bash
# Compares the four entity taggers, overall and by kind, and scores the shipped one, its speed and word discovery.
# usage: benches/entities.sh [compare] [shipped] [resume] [words]    (default: all; the last two need ../shared/data)
set -euo pipefail
cd "$(dirname "$0")/.."
gridtail=${GRIDTAIL:-${CARGO_TARGET_DIR:-target}/release/gridtail}
encoder=${ENCODER:-google-bert/bert-base-chinese}
data=../shared/data
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

score() {
  echo "## $1"
  "$gridtail" --lang en entities eval "${@:2}"
}

# A title, the files to score on, then the arguments for training.
train_and_score() {
  "$gridtail" entities train "${@:3}" --out "$work/model.onnx" >&2
  for test in $2; do score "$1: $(basename "$test")" --model "$work/model.onnx" "$test"; done
}

# The networks all learn from the same 2,000 sentences, which is about what a site could label.
compare() {
  "$gridtail" entities sample --kept-out --count 500 --seed 3 >"$work/kept-out.bmes"
  local tests="$work/kept-out.bmes fixtures/dispatch/prose.txt" recipe=(--generated 2000 --epochs 12)
  for test in $tests; do score "dictionary and rules: $(basename "$test")" --rules "$test"; done
  train_and_score BiLSTM-CRF "$tests" "${recipe[@]}"
  train_and_score "BiLSTM-CRF with attention" "$tests" "${recipe[@]}" --attention
  train_and_score BERT-BiLSTM-CRF "$tests" "${recipe[@]}" --encoder "$encoder"
}

shipped() {
  "$gridtail" entities sample --kept-out --count 10000 --seed 4 >"$work/kept-out.bmes"
  score "shipped: kept-out.bmes" "$work/kept-out.bmes"
  score "shipped: prose.txt" fixtures/dispatch/prose.txt
  sed -E 's/ [^ ]+$//; s/^$/\x01/' "$work/kept-out.bmes" | tr -d '\n' | tr '\001' '\n' >"$work/sentences.txt"
  local TIMEFORMAT="## shipped: 10,000 sentences, $(wc -m <"$work/sentences.txt") characters, in %R s"
  time "$gridtail" extract --json "$work/sentences.txt" >/dev/null
}

resume() {
  local set=$data/ner/resume
  local recipe=("$set/train.char.bmes" --dev "$set/dev.char.bmes" --units 96 --dropout 50)
  train_and_score "Resume, BiLSTM-CRF" "$set/test.char.bmes" "${recipe[@]}" --epochs 24
  train_and_score "Resume, BERT-BiLSTM-CRF" "$set/test.char.bmes" "${recipe[@]}" --epochs 12 --encoder "$encoder"
}

# Recall counts the listed terms that could be found: 2 to 8 Chinese characters, in at least 5 distinct lines.
words() {
  local text=$data/text/substation-rules.txt
  "$gridtail" words --all "$text" >"$work/found"
  tr -d '\r' <"$data/text/substation-terms.txt" | LC_ALL=C sort -u >"$work/terms"
  LC_ALL=C sort -u "$text" >"$work/lines"
  LC_ALL=C.UTF-8 grep -P '^\p{Han}{2,8}$' "$work/terms" | while read -r term; do
    if [ "$(LC_ALL=C grep -cFm5 -- "$term" "$work/lines")" = 5 ]; then echo "$term"; fi
  done >"$work/findable"
  echo "## words: $(grep -cxFf "$work/terms" "$work/found") of the $(wc -l <"$work/found") found are listed," \
    "and $(head -500 "$work/found" | grep -cxFf "$work/terms") of the first 500;" \
    "$(grep -cxFf "$work/findable" "$work/found") of the $(wc -l <"$work/findable") findable terms were found"
}

for part in ${*:-compare shipped resume words}; do
  case $part in
    resume | words) if [ -d $data ]; then $part; else echo "## $part: skipped, as $data is absent"; fi ;;
    compare | shipped) $part ;;
    *) echo "there is no part named $part" >&2 && exit 2 ;;
  esac
done
