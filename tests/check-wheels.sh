#!/bin/sh
# Checks that an install needs no compiler on each platform and Python that the README names.
# Takes the uv to use.
uv=$1
export MACOSX_DEPLOYMENT_TARGET=13.0
# These two are published only as source. They are pure Python, so pip builds them anywhere.
wheels_only="--only-binary :all: --no-binary jstyleson --no-binary pybloom-live"

status=0
for platform in x86_64-manylinux_2_34 aarch64-manylinux_2_34 aarch64-apple-darwin x86_64-apple-darwin; do
    for python in 3.11 3.12 3.13 3.14; do
        resolve="$uv pip compile -q --no-annotate --python-platform $platform --python-version $python"
        # pip takes the newest release even if it has no wheel, so the choice is made first.
        if newest=$($resolve pyproject.toml --extra all) &&
            echo "$newest" | $resolve $wheels_only - >/dev/null &&
            $resolve $wheels_only requirements.txt >/dev/null; then
            echo "$platform, Python $python: ok"
        else
            echo "$platform, Python $python: FAILED"
            status=1
        fi
    done
done
exit $status
