"""A loopback package mirror, served as a rich index and as a bare one."""
