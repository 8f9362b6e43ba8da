"""The part of d3d9.h that we use. Objects on which we call nothing are held as plain `IUnknown`."""

from ctypes import POINTER, c_char, c_int64, c_uint8, c_uint16

from yuvkit.backends.com import (
    BOOL,
    GUID,
    HANDLE,
    INT,
    OUT,
    POINTER_TO_ANY,
    UINT,
    Function,
    IUnknown,
    Method,
    struct,
)

D3D_SDK_VERSION = 32
S_PRESENT_OCCLUDED = 0x08760878
D3DDEVTYPE_HAL = 1
D3DCREATE_FPU_PRESERVE = 0x2
D3DCREATE_MULTITHREADED = 0x4
D3DCREATE_SOFTWARE_VERTEXPROCESSING = 0x20
D3DCREATE_HARDWARE_VERTEXPROCESSING = 0x40
D3DDEVCAPS_HWTRANSFORMANDLIGHT = 0x10000
D3DPTFILTERCAPS_MINFLINEAR = 0x200
D3DPTFILTERCAPS_MAGFLINEAR = 0x2000000
D3DPTEXTURECAPS_POW2 = 0x2
D3DPTEXTURECAPS_NONPOW2CONDITIONAL = 0x100

D3DFMT_A8R8G8B8 = 21
D3DFMT_X8R8G8B8 = 22
D3DFMT_L8 = 50
D3DFMT_A8L8 = 51
D3DFMT_UYVY = 0x59565955
D3DFMT_YUY2 = 0x32595559

D3DBACKBUFFER_TYPE_MONO = 0
D3DLOCK_READONLY = 0x10
D3DLOCK_DISCARD = 0x2000
D3DPOOL_DEFAULT = 0
D3DPOOL_SYSTEMMEM = 2
D3DPRESENT_INTERVAL_ONE = 1
D3DPRESENT_INTERVAL_IMMEDIATE = 0x80000000
D3DRTYPE_SURFACE = 1
D3DRTYPE_TEXTURE = 3
D3DSWAPEFFECT_COPY = 3
D3DUSAGE_RENDERTARGET = 0x1
D3DUSAGE_DYNAMIC = 0x200

D3DBLEND_SRCALPHA = 5
D3DBLEND_INVSRCALPHA = 6
D3DCULL_NONE = 1
D3DDECLTYPE_FLOAT2 = 1
D3DDECLTYPE_FLOAT4 = 3
D3DDECLTYPE_UNUSED = 17
D3DDECLUSAGE_POSITION = 0
D3DDECLUSAGE_TEXCOORD = 5
D3DPT_TRIANGLELIST = 4
D3DRS_SRCBLEND = 19
D3DRS_DESTBLEND = 20
D3DRS_CULLMODE = 22
D3DRS_ALPHABLENDENABLE = 27
D3DSAMP_ADDRESSU = 1
D3DSAMP_ADDRESSV = 2
D3DSAMP_MAGFILTER = 5
D3DSAMP_MINFILTER = 6
D3DTADDRESS_CLAMP = 3
D3DTEXF_NONE = 0
D3DTEXF_POINT = 1
D3DTEXF_LINEAR = 2

RECT = struct("RECT", left=INT, top=INT, right=INT, bottom=INT)
D3DLOCKED_RECT = struct("D3DLOCKED_RECT", Pitch=INT, pBits=POINTER_TO_ANY)
D3DVERTEXELEMENT9 = struct(
    "D3DVERTEXELEMENT9",
    Stream=c_uint16,
    Offset=c_uint16,
    Type=c_uint8,
    Method=c_uint8,
    Usage=c_uint8,
    UsageIndex=c_uint8,
)
D3DDISPLAYMODE = struct("D3DDISPLAYMODE", Width=UINT, Height=UINT, RefreshRate=UINT, Format=UINT)
D3DADAPTER_IDENTIFIER9 = struct(
    "D3DADAPTER_IDENTIFIER9",
    Driver=c_char * 512,
    Description=c_char * 512,
    DeviceName=c_char * 32,
    DriverVersion=c_int64,
    VendorId=UINT,
    DeviceId=UINT,
    SubSysId=UINT,
    Revision=UINT,
    DeviceIdentifier=GUID,
    WHQLLevel=UINT,
)
D3DPRESENT_PARAMETERS = struct(
    "D3DPRESENT_PARAMETERS",
    BackBufferWidth=UINT,
    BackBufferHeight=UINT,
    BackBufferFormat=UINT,
    BackBufferCount=UINT,
    MultiSampleType=UINT,
    MultiSampleQuality=UINT,
    SwapEffect=UINT,
    hDeviceWindow=HANDLE,
    Windowed=BOOL,
    EnableAutoDepthStencil=BOOL,
    AutoDepthStencilFormat=UINT,
    Flags=UINT,
    FullScreen_RefreshRateInHz=UINT,
    PresentationInterval=UINT,
)
D3DCAPS9 = struct(
    "D3DCAPS9",
    _before_caps2=UINT * 3,
    Caps2=UINT,
    _before_dev_caps=UINT * 3,
    DevCaps=UINT,
    _before_texture_caps=UINT * 7,
    TextureCaps=UINT,
    _before_max_texture=UINT * 6,
    MaxTextureWidth=UINT,
    MaxTextureHeight=UINT,
    _before_shader_versions=UINT * 25,
    VertexShaderVersion=UINT,
    MaxVertexShaderConst=UINT,
    PixelShaderVersion=UINT,
    _before_filter_caps=UINT * 9,
    StretchRectFilterCaps=UINT,
    _rest=UINT * 14,
)

_OBJECT = POINTER_TO_ANY

Direct3DCreate9 = Function("d3d9.dll", "Direct3DCreate9", UINT, returns=_OBJECT)
Direct3DCreate9Ex = Function("d3d9.dll", "Direct3DCreate9Ex", UINT, OUT)
GetDesktopWindow = Function("user32.dll", "GetDesktopWindow", returns=HANDLE)


class IDirect3D9(IUnknown):
    GetAdapterCount = Method(4, returns=UINT)
    GetAdapterIdentifier = Method(5, UINT, UINT, POINTER(D3DADAPTER_IDENTIFIER9))
    GetAdapterDisplayMode = Method(8, UINT, POINTER(D3DDISPLAYMODE))
    CheckDeviceFormat = Method(10, UINT, UINT, UINT, UINT, UINT, UINT)
    CheckDeviceFormatConversion = Method(13, UINT, UINT, UINT, UINT)
    GetDeviceCaps = Method(14, UINT, UINT, POINTER(D3DCAPS9))
    CreateDevice = Method(16, UINT, UINT, HANDLE, UINT, POINTER(D3DPRESENT_PARAMETERS), OUT)


class IDirect3D9Ex(IDirect3D9):
    CreateDeviceEx = Method(20, UINT, UINT, HANDLE, UINT, POINTER(D3DPRESENT_PARAMETERS), POINTER_TO_ANY, OUT)


class IDirect3DDevice9(IUnknown):
    TestCooperativeLevel = Method(3)
    CreateAdditionalSwapChain = Method(13, POINTER(D3DPRESENT_PARAMETERS), OUT)
    Reset = Method(16, POINTER(D3DPRESENT_PARAMETERS))
    GetBackBuffer = Method(18, UINT, UINT, UINT, OUT)
    CreateTexture = Method(23, UINT, UINT, UINT, UINT, UINT, UINT, OUT, POINTER_TO_ANY)
    CreateRenderTarget = Method(28, UINT, UINT, UINT, UINT, UINT, BOOL, OUT, POINTER_TO_ANY)
    GetRenderTargetData = Method(32, _OBJECT, _OBJECT)
    StretchRect = Method(34, _OBJECT, POINTER(RECT), _OBJECT, POINTER(RECT), UINT)
    CreateOffscreenPlainSurface = Method(36, UINT, UINT, UINT, UINT, OUT, POINTER_TO_ANY)
    SetRenderTarget = Method(37, UINT, _OBJECT)
    BeginScene = Method(41)
    EndScene = Method(42)
    SetRenderState = Method(57, UINT, UINT)
    SetTexture = Method(65, UINT, _OBJECT)
    SetSamplerState = Method(69, UINT, UINT, UINT)
    DrawPrimitiveUP = Method(83, UINT, UINT, POINTER_TO_ANY, UINT)
    CreateVertexDeclaration = Method(86, POINTER(D3DVERTEXELEMENT9), OUT)
    SetVertexDeclaration = Method(87, _OBJECT)
    CreateVertexShader = Method(91, POINTER_TO_ANY, OUT)
    SetVertexShader = Method(92, _OBJECT)
    SetVertexShaderConstantF = Method(94, UINT, POINTER_TO_ANY, UINT)
    CreatePixelShader = Method(106, POINTER_TO_ANY, OUT)
    SetPixelShader = Method(107, _OBJECT)
    SetPixelShaderConstantF = Method(109, UINT, POINTER_TO_ANY, UINT)


class IDirect3DSwapChain9(IUnknown):
    Present = Method(3, POINTER(RECT), POINTER(RECT), HANDLE, POINTER_TO_ANY, UINT)
    GetBackBuffer = Method(5, UINT, UINT, OUT)


class IDirect3DTexture9(IUnknown):
    GetSurfaceLevel = Method(18, UINT, OUT)
    LockRect = Method(19, UINT, POINTER(D3DLOCKED_RECT), POINTER(RECT), UINT)
    UnlockRect = Method(20, UINT)


class IDirect3DSurface9(IUnknown):
    LockRect = Method(13, POINTER(D3DLOCKED_RECT), POINTER(RECT), UINT)
    UnlockRect = Method(14)
