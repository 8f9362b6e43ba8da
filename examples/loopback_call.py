"""A WebRTC call from this process to itself. It stands in for the other side in the WebRTC examples."""

from contextlib import asynccontextmanager
from unittest.mock import patch

from aiortc import RTCConfiguration, RTCPeerConnection, RTCRtpSender


@asynccontextmanager
async def loopback_call(track, codec="video/VP8"):
    """Send `track` through two real peer connections, and give the track that arrives."""
    sender, receiver = (RTCPeerConnection(RTCConfiguration(iceServers=[])) for _ in range(2))
    track.on("ended", sender.close)  # hang up, which ends the track on the other side
    try:
        codecs = [known for known in RTCRtpSender.getCapabilities("video").codecs if known.mimeType == codec]
        sender.addTransceiver(track, "sendonly").setCodecPreferences(codecs)
        # aiortc would listen on every network interface but this one.
        with patch("aioice.ice.get_host_addresses", return_value=["127.0.0.1"]):
            await sender.setLocalDescription(await sender.createOffer())
            await receiver.setRemoteDescription(sender.localDescription)
            await receiver.setLocalDescription(await receiver.createAnswer())
            await sender.setRemoteDescription(receiver.localDescription)
        yield receiver.getReceivers()[0].track
    finally:
        await sender.close()
        await receiver.close()
