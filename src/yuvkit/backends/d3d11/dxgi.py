"""The part of dxgi.h to dxgi1_5.h that we use."""

from ctypes import POINTER, c_int64, c_size_t, c_uint16

from yuvkit.backends.com import (
    BOOL,
    HANDLE,
    INT,
    OUT,
    POINTER_TO_ANY,
    UINT,
    Function,
    IUnknown,
    Method,
    guid,
    struct,
)

DXGI_FORMAT_R32G32B32A32_FLOAT = 2
DXGI_FORMAT_R32G32B32A32_UINT = 3
DXGI_FORMAT_R16G16B16A16_UINT = 12
DXGI_FORMAT_R32G32_FLOAT = 16
DXGI_FORMAT_R32G32_UINT = 17
DXGI_FORMAT_R8G8B8A8_UNORM = 28
DXGI_FORMAT_R8G8B8A8_UINT = 30
DXGI_FORMAT_R16G16_UINT = 36
DXGI_FORMAT_R32_UINT = 42
DXGI_FORMAT_R8G8_UINT = 50
DXGI_FORMAT_R16_UINT = 57
DXGI_FORMAT_R8_UINT = 62
DXGI_FORMAT_NV12 = 103

DXGI_ADAPTER_FLAG_SOFTWARE = 2
DXGI_FEATURE_PRESENT_ALLOW_TEARING = 0
DXGI_MWA_NO_WINDOW_CHANGES = 1
DXGI_MWA_NO_ALT_ENTER = 2
DXGI_PRESENT_TEST = 0x1
DXGI_PRESENT_ALLOW_TEARING = 0x200
DXGI_STATUS_OCCLUDED = 0x087A0001
DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING = 2048
DXGI_SWAP_EFFECT_DISCARD = 0
DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL = 3
DXGI_SWAP_EFFECT_FLIP_DISCARD = 4
DXGI_USAGE_RENDER_TARGET_OUTPUT = 0x20

LUID = struct("LUID", LowPart=UINT, HighPart=INT)
DXGI_ADAPTER_DESC1 = struct(
    "DXGI_ADAPTER_DESC1",
    Description=c_uint16 * 128,
    VendorId=UINT,
    DeviceId=UINT,
    SubSysId=UINT,
    Revision=UINT,
    DedicatedVideoMemory=c_size_t,
    DedicatedSystemMemory=c_size_t,
    SharedSystemMemory=c_size_t,
    AdapterLuid=LUID,
    Flags=UINT,
)
DXGI_RATIONAL = struct("DXGI_RATIONAL", Numerator=UINT, Denominator=UINT)
DXGI_SAMPLE_DESC = struct("DXGI_SAMPLE_DESC", Count=UINT, Quality=UINT)
DXGI_MODE_DESC = struct(
    "DXGI_MODE_DESC",
    Width=UINT,
    Height=UINT,
    RefreshRate=DXGI_RATIONAL,
    Format=UINT,
    ScanlineOrdering=UINT,
    Scaling=UINT,
)
DXGI_SWAP_CHAIN_DESC = struct(
    "DXGI_SWAP_CHAIN_DESC",
    BufferDesc=DXGI_MODE_DESC,
    SampleDesc=DXGI_SAMPLE_DESC,
    BufferUsage=UINT,
    BufferCount=UINT,
    OutputWindow=HANDLE,
    Windowed=BOOL,
    SwapEffect=UINT,
    Flags=UINT,
)

CreateDXGIFactory1 = Function("dxgi.dll", "CreateDXGIFactory1", POINTER_TO_ANY, OUT)


class IDXGIFactory1(IUnknown):
    IID = guid("770aae78-f26f-4dba-a829-253c83d1b387")
    MakeWindowAssociation = Method(8, HANDLE, UINT)
    CreateSwapChain = Method(10, POINTER_TO_ANY, POINTER(DXGI_SWAP_CHAIN_DESC), OUT)
    EnumAdapters1 = Method(12, UINT, OUT)


class IDXGIFactory5(IUnknown):
    IID = guid("7632e1f5-ee65-4dca-87fd-84cd75f8838d")
    CheckFeatureSupport = Method(28, UINT, POINTER_TO_ANY, UINT)


class IDXGIAdapter1(IUnknown):
    IID = guid("29038f61-3839-4626-91fd-086879011a05")
    GetParent = Method(6, POINTER_TO_ANY, OUT)
    CheckInterfaceSupport = Method(9, POINTER_TO_ANY, POINTER(c_int64))
    GetDesc1 = Method(10, POINTER(DXGI_ADAPTER_DESC1))


class IDXGIDevice(IUnknown):
    IID = guid("54ec77fa-1377-44e6-8c32-88fd5f44c84c")


class IDXGIDevice1(IUnknown):
    IID = guid("77db970f-6276-48ba-ba28-070143b4392c")
    GetParent = Method(6, POINTER_TO_ANY, OUT)
    SetMaximumFrameLatency = Method(12, UINT)


class IDXGISwapChain(IUnknown):
    Present = Method(8, UINT, UINT)
    GetBuffer = Method(9, UINT, POINTER_TO_ANY, OUT)
    ResizeBuffers = Method(13, UINT, UINT, UINT, UINT, UINT)
