"""Which engine a page needs: validity, templates, audits, memory, and the two browsers."""
