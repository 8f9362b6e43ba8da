"""What every GPU back end shares. Each one adds only a `Device`: the calls of its API."""
