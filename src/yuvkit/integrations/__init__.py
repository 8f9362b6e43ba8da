"""yuvkit inside other libraries: Qt, WebRTC and Jupyter."""
