"""Bytes -> headers, visible text and identity; mail files; the roles of folders."""
