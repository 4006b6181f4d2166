# shellcheck shell=bash
# What comes from apt and from PyPI, over a network or out of a folder that `collect` made.

packages() {
    printf '%s\n' python3-venv cryptsetup-bin dmsetup e2fsprogs \
        cage foot seatd fonts-dejavu-core cups cups-client ipp-usb
    ! apt-cache "$@" show python3-picamera2 &>/dev/null || echo python3-picamera2
}

install_packages() {
    local kit=$1 lists options=() wanted
    if [[ -d $kit/debs ]]; then
        lists=$(mktemp -d) && mkdir "$lists/partial" && ln -s "$kit/debs" "$lists/debs"
        echo "deb [trusted=yes] file:$lists/debs ./" >"$lists/kit.list"
        options=(-o Dir::Etc::sourcelist="$lists/kit.list" -o Dir::Etc::sourceparts=-
            -o Dir::State::lists="$lists" -o APT::Sandbox::User=root -o APT::Get::List-Cleanup=0)
    fi
    dpkg --configure -a # in case the power failed the last time
    apt-get "${options[@]}" update -qq
    mapfile -t wanted < <(packages "${options[@]}")
    echo "Installing the system's packages..."
    DEBIAN_FRONTEND=noninteractive apt-get "${options[@]}" install -y -qq --no-upgrade --no-remove \
        --no-install-recommends "${wanted[@]}" >/dev/null
}

build_wheels() {
    local source=$1 wheels=$2 builder
    builder=$(mktemp -d)
    /usr/bin/python3 -m venv "$builder"
    # picamera2's own simplejpeg was built for an older numpy.
    "$builder/bin/pip" wheel --quiet --prefer-binary --wheel-dir "$wheels" "$source" simplejpeg pytest
    rm -rf "$builder"
}
