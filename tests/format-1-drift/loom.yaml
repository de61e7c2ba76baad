timezone: UTC
drift:
