# shellcheck shell=bash disable=SC2034
OPT=/opt/eyecamp
DATA=/var/lib/eyecamp
VAULT=/var/lib/eyecamp-vault/records.luks

fail() {
    echo "Error: $*" >&2
    exit 1
}

require_empty() {
    [[ ! -e $1 || (-d $1 && -z $(ls -A "$1")) ]] || fail "$1 is not empty. It has not been touched."
}

as_eyecamp() {
    (cd / && runuser -u eyecamp -- env -i PATH=/usr/bin:/bin LANG=C.UTF-8 HOME="$DATA/home" \
        EYECAMP_HOME="$DATA/home" TMPDIR="$DATA/tmp" "$@")
}
