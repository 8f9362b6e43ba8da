"""A stand-in for a framework's tensor."""


class Tensor:
    """Offers its memory by DLPack alone, as a CPU tensor does."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, *arguments, **options):
        return self._array.__dlpack__(*arguments, **options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()
