# How Coppice's JVM is started. The commands of a checkout and of a release archive both read this.

fail() {
    echo "coppice: $*" >&2
    exit 1
}

# In a C locale, the JVM would lose every character beyond ASCII in arguments and file names.
if [[ $OSTYPE == linux* && $(locale charmap 2>/dev/null || true) =~ ^(ANSI_X3.4-1968|ASCII|)$ ]]; then
    export LC_ALL=C.UTF-8
fi

# Sets megabytes, the most that the process may take: two thirds of the machine's or the container's memory.
default_megabytes() {
    local bytes limit=max kilobytes file
    if [[ -r /proc/meminfo ]]; then
        read -r _ kilobytes _ </proc/meminfo
        bytes=$((kilobytes * 1024))
    else
        bytes=$(sysctl -n hw.memsize 2>/dev/null || echo $((8 << 30)))
    fi
    for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
        if [[ -r $file ]]; then read -r limit <"$file"; fi
    done
    if [[ $limit != max ]] && ((limit < bytes)); then bytes=$limit; fi
    megabytes=$((bytes / 3 >> 19))
}

# Sets megabytes from --max-memory, and arguments to all the others.
take_memory_limit() {
    local size=${COPPICE_MAX_MEMORY:-}
    arguments=()
    while (($#)); do
        case $1 in
        --max-memory=*) size=${1#*=} ;;
        --max-memory) size=${2:-none} && (($# > 1)) && shift ;;
        --query | -q) arguments+=("$1") && (($# > 1)) && shift && arguments+=("$1") ;;
        *) arguments+=("$1") ;;
        esac
        shift
    done
    if [[ -z $size ]]; then
        default_megabytes
        return
    fi
    [[ $size =~ ^([1-9][0-9]{0,6})\ ?([MmGg])i?[Bb]?$ ]] || fail "--max-memory takes a size such as 800M or 16G, not $size."
    megabytes=${BASH_REMATCH[1]}
    [[ ${BASH_REMATCH[2]} == [Mm] ]] || megabytes=$((megabytes << 10))
    ((megabytes >= 512)) || fail "--max-memory must be at least 512M."
}

# common_options JARS: sets options to those that a start-up cache depends on.
common_options() {
    local classes
    printf -v classes '%s:' "$1"/*.jar
    options=(-XX:-UsePerfData -Xlog:disable -Xlog:all=error:stderr '-Xlog:aot*=off:stderr' -cp "${classes%:}"
        --enable-native-access=ALL-UNNAMED --add-exports=java.base/jdk.internal.module=ALL-UNNAMED)
}

# train JAVA_HOME JARS CACHE: records the classes that a short run loads, parsed and linked, with the JIT's profile of it.
train() {
    common_options "$2"
    "$1/bin/java" "${options[@]}" -Xmx1g -XX:+UseG1GC -XX:AOTCacheOutput="$3.new" io.coppice.cli.Training </dev/null &&
        mv -f "$3.new" "$3"
}

# has_many_files JARS: whether the limit on open files leaves room beside the jars, which the JVM keeps open.
has_many_files() {
    local limit jars=("$1"/*.jar)
    limit=$(ulimit -Hn)
    [[ $limit == unlimited ]] || ((limit >= ${#jars[@]} + 96))
}

# pack JAVA JARS: sets packed to a folder that has all the jars in one.
pack() {
    local limit jars=("$2"/*.jar) own=("$2"/coppice-cli-*.jar) name
    limit=$(ulimit -Hn)
    ((limit >= 48)) || fail "needs at least 48 open files, and ulimit -n allows $limit."
    name=$(cksum <<<"$2")
    packed=${XDG_CACHE_HOME:-${HOME:-}/.cache}/coppice/packed/${name%% *}
    [[ -f $packed/all.jar && -z $(find "$2" -maxdepth 1 -name '*.jar' -cnewer "$packed/all.jar") ]] ||
        { mkdir -p "$packed" && "$1" -cp "${own[0]}" io.coppice.cli.SingleJar "$packed/all.jar" "${jars[@]}" </dev/null; } ||
        fail "cannot pack its jars into $packed, which it must with ulimit -n $limit. Raise that to $((${#jars[@]} + 96))."
}

# launch JAVA_HOME JARS CACHE ARGUMENT...
launch() {
    local java=$1/bin/java terminals='' descriptor packed=''
    has_many_files "$2" || pack "$java" "$2"
    common_options "${packed:-$2}"
    # The JVM starts without a cache that does not suit it.
    [[ ! -s $3 || -n $packed ]] || options+=(-XX:AOTCache="$3")
    shift 3
    [[ ${0##*/} != clickhouse-client ]] || set -- client "$@"
    for descriptor in 0 1 2; do
        if [[ -t $descriptor ]]; then terminals+=$descriptor; fi
    done

    # The rest is for compiled code, the collector's tables, stacks, and network buffers.
    take_memory_limit "$@"
    local heap=$((megabytes < 512 ? megabytes / 2 : megabytes * 13 / 16 - 192))
    options+=("-Xmx${heap}m" "-XX:MaxDirectMemorySize=$((megabytes / 8))m"
        -Dcoppice.terminals="$terminals")
    # G1 leaves large arrays where they are, while the other collectors copy them. Its pauses hold up short queries.
    # Left to itself it would fill the whole heap before it looked for old garbage. So the young objects get a small room,
    # old ones are collected early, and the first gigabytes, which cost nothing until they are used, are not given back.
    [[ ${COPPICE_JAVA_OPTS:-} =~ \+Use[A-Za-z0-9]+GC|-Xm[xsn] ]] || options+=("-Xms$((heap < 2048 ? heap : 2048))m"
        "-XX:MaxNewSize=$((heap < 384 ? heap / 3 : heap < 16384 ? 128 : heap / 128))m" -XX:MaxTenuringThreshold=1
        -XX:-G1UseAdaptiveIHOP "-XX:InitiatingHeapOccupancyPercent=$((heap < 2048 ? 45 : 15))" -XX:G1HeapWastePercent=1 -XX:GCTimeRatio=2)
    [[ ${COPPICE_JAVA_OPTS:-} =~ \+Use[A-Za-z0-9]+GC ]] || options+=(-XX:+UseG1GC -XX:MaxGCPauseMillis=40)
    # These take a whole block at a time, so a call costs nothing. Inlined into each caller, and into
    # themselves, they kept the compiler busy for seconds while a new server's hot loops waited.
    options+=(-XX:CompileCommand=quiet -XX:CompileCommand=dontinline,io.coppice.core.simd.VectorKernels::{min,max}
        -XX:CompileCommand=dontinline,io.coppice.storage.encoding.IntegerEncoder::{write,choose})
    # A scan of cold parts has many requests under way, and Java would keep only five of their connections.
    options+=(-Dhttp.maxConnections=64)
    # Compiled code of JDK 25.0.3 has been seen to wait inside a synchronized block without holding its monitor.
    options+=(-XX:-EliminateLocks)
    # Large hash tables and sorts are bound by address translation.
    [[ $OSTYPE != linux* ]] || options+=(-XX:+UseTransparentHugePages)
    # The C library would keep freed memory apart for every few threads.
    export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX:-2}
    set -f
    # shellcheck disable=SC2086 # COPPICE_JAVA_OPTS is a list of words.
    exec "$java" "${options[@]}" ${COPPICE_JAVA_OPTS:-} io.coppice.cli.Main ${arguments[@]+"${arguments[@]}"}
}
