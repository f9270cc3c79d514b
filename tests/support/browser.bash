# shellcheck shell=bash
# Chromium, with no window, no profile of the user's and no traffic of its own.

# browse PROFILE-DIRECTORY ARGUMENT...
browse() {
    local as_root=()
    [ "$(id -u)" != 0 ] || as_root=(--no-sandbox)
    timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --hide-scrollbars --no-pdf-header-footer "${as_root[@]}" \
        --user-data-dir="$1" "${@:2}" 2>"$1.log"
}
