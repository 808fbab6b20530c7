"""How Chromium is launched."""

import os
from collections.abc import Mapping
from typing import Any

_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    # The window's own animations, not the page's. They are a fifth of the cost of a new context.
    "--animation-duration-scale=0",
    # UDP would bypass the browser proxy.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_PLAIN_FLAGS = ("--blink-settings=imagesEnabled=false", "--disable-remote-fonts")

# Chromium obeys only the last --disable-features, so Playwright's that matter are repeated here.
_DISABLED_FEATURES = (
    # Each window, even a headless one, loads these parts of its toolbar as pages of their own.
    # They are three quarters of the cost of a new context.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
    # Work for a next page that a reused tab does not need.
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    # A document that we supply has no address, and would count as public. Our proxy checks it.
    "BlockInsecurePrivateNetworkRequests",
    "LocalNetworkAccessChecks",
    # Requests that the job did not lead to.
    "AimEnabled",
    "AutofillServerCommunication",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PreconnectToSearch",
    "Translate",
    # What Playwright depends on.
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "PaintHolding",
    "ThirdPartyStoragePartitioning",
)


def launch_options(
    own: Mapping[str, Any], executable: str | None, *, images: bool, trusted_key: str | None
) -> dict[str, Any]:
    """The user's ``PLAYWRIGHT_LAUNCH_OPTIONS`` with ours added."""
    flags, features = [*_FLAGS], [*_DISABLED_FEATURES]
    if not images:
        flags += _PLAIN_FLAGS
    if trusted_key:
        flags.append(f"--ignore-certificate-errors-spki-list={trusted_key}")
    for flag in own.get("args", ()):
        if flag.startswith("--disable-features="):
            features.append(flag.partition("=")[2])
        else:
            flags.append(flag)
    return {
        "chromium_sandbox": os.geteuid() != 0,
        **own,
        "executable_path": executable,
        "args": [*flags, f"--disable-features={','.join(features)}"],
        # The crawler decides when to stop, and pages in flight finish first.
        "handle_sigint": False,
        "handle_sigterm": False,
    }
