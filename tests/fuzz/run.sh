#!/usr/bin/env bash
# Fuzzes each parser for SECONDS (60). Its corpus, and any input that fails, are kept in the cache.
#   run.sh [SECONDS [PARSER...]]   Needs a C++ compiler.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds="${1:-60}"
parsers=("${@:2}")
[ $# -gt 1 ] || parsers=(events masker splitter documents)
cache="${XDG_CACHE_HOME:-$HOME/.cache}/echo/fuzz"
host="$(rustc --print host-tuple)"

# With a target named, these flags stay out of the build scripts.
coverage=(level=4 inline-8bit-counters pc-table trace-compares)
RUSTFLAGS="-Cpasses=sancov-module ${coverage[*]/#/-Cllvm-args=-sanitizer-coverage-}" \
    CARGO_PROFILE_DEV_OPT_LEVEL=1 CARGO_INCREMENTAL=0 \
    cargo build --locked -p echo-fuzz --target "$host" --target-dir "$cache/target"

for parser in "${parsers[@]}"; do
    corpus="$cache/$parser"
    mkdir -p "$corpus"
    if [ "$parser" = documents ]; then
        # The first byte of an input says which kind of document the rest is.
        kind=0
        for extension in docx:word/document.xml pptx:ppt/slides/slide1.xml odt:content.xml ods:content.xml odp:content.xml; do
            {
                printf '%b' "\\0$kind"
                python3 -c 'import sys, zipfile; sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read(sys.argv[2]))' \
                    state-service/ingest/tests/fixtures/[brt]*."${extension%:*}" "${extension#*:}"
            } >"$corpus/seed-$kind"
            kind=$((kind + 1))
        done
    fi
    echo "$parser"
    PARSER="$parser" "$cache/target/$host/debug/echo-fuzz" "$corpus" -artifact_prefix="$cache/$parser-" \
        -max_total_time="$seconds" -timeout=30 -max_len=16384 -dict=tests/fuzz/words.dict \
        -verbosity=0 -print_funcs=0 -print_final_stats=1 2>&1 | grep -v '^"\|^#'
done
