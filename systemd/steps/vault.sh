# shellcheck shell=bash disable=SC2154
# The LUKS volume. It is always a new file, so no disk or partition is ever formatted.

KEPT_FREE_GB=4 # for upgrades

ask_new_passphrase() {
    local again
    IFS= read -rs -p "Choose the passphrase that will unlock this device: " passphrase || true
    [[ $passphrase =~ ^[[:graph:]].{10,}[[:graph:]]$ && $passphrase != *[![:ascii:]]* ]] ||
        fail "The passphrase needs 12 or more plain characters, with no space at either end."
    if [[ -t 0 ]]; then
        IFS= read -rs -p $'\nType it again: ' again && echo
        [[ $passphrase == "$again" ]] || fail "The two passphrases differ."
    fi
}

ask_passphrase() {
    [[ -n ${passphrase:-} ]] || IFS= read -rs -p "This device's passphrase: " passphrase
}

format_vault() {
    local file=$1 size=$2 recovery=$3 cipher=(--cipher aes-xts-plain64)
    grep -qw aes /proc/cpuinfo || cipher=(--cipher "xchacha12,aes-adiantum-plain64" --key-size 256)
    (set -o noclobber && umask 077 && : >"$file") || fail "$file is there already."
    fallocate --length "$size" "$file"
    # The memory that a guess costs must fit a 1 GB Pi.
    cryptsetup luksFormat --batch-mode --type luks2 "${cipher[@]}" --sector-size 4096 \
        --pbkdf argon2id --pbkdf-memory 262144 --key-file <(printf %s "$passphrase") "$file"
    add_key "$file" "$passphrase" <(printf %s "${recovery//-/}")
}

add_key() { # a random key needs no stretching
    cryptsetup luksAddKey --pbkdf pbkdf2 --pbkdf-force-iterations 1000 \
        --key-file <(printf %s "$2") "$1" "$3"
}

open_vault() {
    cryptsetup open --key-file <(printf %s "$passphrase") "$1" eyecamp
}

make_folders() {
    install -d -o eyecamp -g eyecamp -m 700 "$1/home" "$1/tmp"
    install -d -o root -g lp -m 710 "$1/spool"
}

unlock_vault() {
    if [[ ! -e /dev/mapper/eyecamp ]]; then
        ask_passphrase
        open_vault "$VAULT" || fail "That is not this device's passphrase."
    fi
    sh "$here/root/usr/local/lib/eyecamp/mount-records"
}

discard_draft() { # only an install that was cut short leaves one, and it has never held records
    [[ -e $VAULT.new && ! -e $VAULT ]] || return 0
    ! mountpoint -q "$DATA" || umount "$DATA"
    [[ ! -e /dev/mapper/eyecamp ]] || cryptsetup close eyecamp
    rm "$VAULT.new"
}

make_vault() {
    local size_gb=$1 recovery draft=$VAULT.new
    echo "Making the encrypted volume..."
    install -d -m 700 "$(dirname "$VAULT")" && install -d "$DATA"
    : "${size_gb:=$(($(df --output=avail -BG "$(dirname "$VAULT")" | tr -dc 0-9) - KEPT_FREE_GB))}"
    ((size_gb >= 1)) || fail "The disk has too little room."
    recovery=$("$release/venv/bin/python" "$release/recovery_key.py")
    format_vault "$draft" "${size_gb}G" "$recovery"
    open_vault "$draft"
    mkfs.ext4 -q -m 0 -E nodiscard /dev/mapper/eyecamp
    mount /dev/mapper/eyecamp "$DATA"
    make_folders "$DATA"
    as_eyecamp "$release/venv/bin/python" "$release/recovery_key.py" --use <<<"$recovery"
    printf '\nRECOVERY KEY: %s\n' "$recovery"
    printf '%s\n' "It opens this device and its backups, and is shown only now." \
        "Copy it onto paper, and keep that away from the device."
    [[ ! -t 0 ]] || read -r -p "Press Enter when you have. "
    sync && mv -nT "$draft" "$VAULT" && sync
}

require_stick() {
    [[ $(findmnt -no FSTYPE -M "$1") =~ ^(vfat|exfat)$ && -w $1 ]] ||
        fail "$1 is not the top of a writable FAT stick. An appliance writes only to one named EYECAMP."
    ! sh "$here/root/usr/local/lib/eyecamp/on-system-disk" "$(findmnt -nvo SOURCE -T "$1")" ||
        fail "$1 is on this device. The key must be on a stick that is carried apart."
}

make_usb_key() {
    local key=$1/eyecamp-unlock.key
    [[ -e $VAULT ]] || fail "The records are not encrypted, so there is nothing to unlock."
    [[ -e $key ]] || { (umask 077 && head -c 64 /dev/urandom >"$key") && sync; }
    ! cryptsetup open --test-passphrase --key-file "$key" "$VAULT" 2>/dev/null || return 0
    ask_passphrase
    add_key "$VAULT" "$passphrase" "$key"
    echo "The stick now unlocks this device. Carry it apart."
}
