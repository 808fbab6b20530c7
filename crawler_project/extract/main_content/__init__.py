"""Which parts of a page are its main content, and which are menus, banners and other clutter."""
