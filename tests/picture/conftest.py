from support.decoders import each_tier  # noqa: F401
