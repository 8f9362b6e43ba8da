"""The other converters, each with its best settings: contexts and buffers are made once and reused."""
