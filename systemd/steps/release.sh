# shellcheck shell=bash disable=SC2154
# Each version has a folder of its own, and a link says which is in use.

READY=/run/eyecamp/ready
PATIENCE_S=120

build_release() {
    local kit=$1 wheels=$1/wheels name pip
    if [[ ! -d $wheels ]]; then
        wheels=$OPT/wheels && rm -rf "$wheels"
        echo "Fetching Python packages..."
        build_wheels "$kit" "$wheels"
    fi
    name=$({ /usr/bin/python3 --version && cd "$here" && cat "$wheels"/*.whl ./*.py ../device_tests/*.py &&
        find root -type f | sort | xargs cat; } | sha256sum | cut -c-12)
    release=$OPT/releases/$name
    [[ ! -e $release/whole ]] || return 0
    echo "Installing eyecamp in $release..."
    rm -rf "$release" && mkdir -p "$release"
    /usr/bin/python3 -m venv --system-site-packages "$release/venv" # for picamera2
    pip=("$release/venv/bin/pip" --quiet --no-cache-dir --disable-pip-version-check)
    "${pip[@]}" install --no-index --find-links "$wheels" --ignore-installed \
        "$wheels"/eyecamp-*.whl simplejpeg pytest || fail "The packages did not install. Nothing has changed."
    if compgen -G "$wheels/onnxruntime_gpu-*.whl" >/dev/null; then
        "${pip[@]}" uninstall --yes onnxruntime
        "${pip[@]}" install --no-index --no-deps "$wheels"/onnxruntime_gpu-*.whl
    fi
    cp -r --no-preserve=mode "$here/root" "$here"/*.py "$kit/device_tests" "$release"
    sync && touch "$release/whole" && sync
}

files_of() {
    [[ ! -d $1/root ]] || find "$1/root" -type f -printf '%P\n' | sort
}

switch_to() { # it is called in conditions, where a failure does not end the script
    local file mode
    while IFS= read -r file; do
        [[ $file == usr/* ]] && mode=755 || mode=644
        cmp -s "$1/root/$file" "/$file" ||
            { install -D -m $mode "$1/root/$file" "/$file.new" && sync "/$file.new" && mv "/$file.new" "/$file"; } ||
            return 1
    done < <(files_of "$1")
    comm -13 <(files_of "$1") <(files_of "$OPT/current") | sed 's|^|/|' | xargs rm -f
    ln -sfn "$1" "$OPT/next" && mv -T "$OPT/next" "$OPT/current" && sync &&
        systemd-tmpfiles --create eyecamp.conf && systemctl daemon-reload && udevadm control --reload
}

settle_system() {
    systemctl --quiet set-default multi-user.target
    systemctl --quiet enable seatd eyecamp-ui eyecamp-{sync,backup}.timer eyecamp-power-off.path
    # Swap and crash reports would put patients' details on the plain disk.
    systemctl mask getty@tty1.service swap.target dphys-swapfile.service apport.service 2>/dev/null
    ! getent group render >/dev/null || usermod --append --groups render eyecamp
    usermod --append --groups "$(stat -c %G /run/seatd.sock 2>/dev/null | grep -v root || echo video)" eyecamp
    sync
}

comes_up() {
    rm -f "$READY"
    systemctl start eyecamp-ui || return 1
    for _ in $(seq $PATIENCE_S); do
        [[ ! -e $READY ]] || return 0
        sleep 1
    done
    return 1
}

upgrade_to() {
    local new=$1 old db=$DATA/home/eyecamp.db kept=$DATA/before-upgrade.db
    old=$(readlink "$OPT/before" || readlink "$OPT/current") || true # the first, after a power cut
    if [[ $new == "$old" ]] || ! systemctl is-active --quiet eyecamp-ui; then
        switch_to "$new"
    else
        trap 'systemctl start eyecamp-ui eyecamp-{sync,backup}.timer' EXIT
        systemctl stop eyecamp-{sync,backup}.{timer,service} eyecamp-ui
        # Reading it settles any journal that the stop left.
        as_eyecamp "$OPT/current/venv/bin/eyecamp" records >/dev/null
        cp -p "$db" "$kept"
        ln -sfn "$old" "$OPT/before" && sync
        if ! { switch_to "$new" && comes_up; }; then
            systemctl stop eyecamp-ui
            # Bytes 60 to 63 hold the format. The old version cannot open a newer one.
            cmp -s -i 60 -n 4 "$db" "$kept" || { rm -f "$db-journal" && sync && mv "$kept" "$db"; }
            switch_to "$old"
            rm -f "$kept" "$OPT/before"
            fail "The new version did not start, so the old one is back."
        fi
    fi
    rm -f "$kept" "$OPT/before"
    settle_system
    [[ $new == "$old" ]] ||
        find "$OPT/releases" -mindepth 1 -maxdepth 1 ! -path "$new" ! -path "${old:-$new}" -exec rm -rf {} +
}
