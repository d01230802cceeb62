"""The packaging hook: builds the views and the extension, and installs `forensics` under the name `secondlook`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ExtensionBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        from export.bundle import build_extension, build_views, bundle_trust_lists, has_node, write_store_zip

        bundle_trust_lists()
        build_views()
        if has_node():
            build_extension()
            write_store_zip()
        else:
            self.app.display_warning("Node.js was not found, so the extension is left out; the commands work.")

        package = Path(self.root, "forensics")
        if version == "editable":
            self._folder = tempfile.TemporaryDirectory()
            pointer = Path(self._folder.name, "__init__.py")
            pointer.write_text(f"__path__ = [{str(package)!r}]\n", "utf-8")
            build_data["force_include_editable"] = {str(pointer): "secondlook/__init__.py"}
        else:
            build_data["force_include"][str(package)] = "secondlook"
