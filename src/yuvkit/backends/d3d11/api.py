"""The part of d3d11.h that we use. Objects on which we call nothing are held as plain `IUnknown`."""

from ctypes import POINTER, c_char_p, c_float, c_size_t, c_uint8, c_void_p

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
from yuvkit.backends.d3d11.dxgi import DXGI_SAMPLE_DESC

D3D_DRIVER_TYPE_UNKNOWN = 0
D3D_DRIVER_TYPE_WARP = 5
D3D_FEATURE_LEVEL_10_0 = 0xA000
D3D_FEATURE_LEVEL_10_1 = 0xA100
D3D_FEATURE_LEVEL_11_0 = 0xB000
D3D10_REQ_TEXTURE2D_U_OR_V_DIMENSION = 8192
D3D11_REQ_TEXTURE2D_U_OR_V_DIMENSION = 16384
D3D11_SDK_VERSION = 7

D3D11_BIND_VERTEX_BUFFER = 0x1
D3D11_BIND_CONSTANT_BUFFER = 0x4
D3D11_BIND_SHADER_RESOURCE = 0x8
D3D11_BIND_RENDER_TARGET = 0x20
D3D11_BLEND_ZERO = 1
D3D11_BLEND_ONE = 2
D3D11_BLEND_SRC_ALPHA = 5
D3D11_BLEND_INV_SRC_ALPHA = 6
D3D11_BLEND_OP_ADD = 1
D3D11_COLOR_WRITE_ENABLE_ALL = 15
D3D11_CPU_ACCESS_WRITE = 0x10000
D3D11_CPU_ACCESS_READ = 0x20000
D3D11_FORMAT_SUPPORT_TEXTURE2D = 0x20
D3D11_MAP_READ = 1
D3D11_MAP_WRITE_DISCARD = 4
D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST = 4
D3D11_SRV_DIMENSION_TEXTURE2D = 4
D3D11_USAGE_DEFAULT = 0
D3D11_USAGE_IMMUTABLE = 1
D3D11_USAGE_DYNAMIC = 2
D3D11_USAGE_STAGING = 3

D3D11_BUFFER_DESC = struct(
    "D3D11_BUFFER_DESC",
    ByteWidth=UINT,
    Usage=UINT,
    BindFlags=UINT,
    CPUAccessFlags=UINT,
    MiscFlags=UINT,
    StructureByteStride=UINT,
)
D3D11_TEXTURE2D_DESC = struct(
    "D3D11_TEXTURE2D_DESC",
    Width=UINT,
    Height=UINT,
    MipLevels=UINT,
    ArraySize=UINT,
    Format=UINT,
    SampleDesc=DXGI_SAMPLE_DESC,
    Usage=UINT,
    BindFlags=UINT,
    CPUAccessFlags=UINT,
    MiscFlags=UINT,
)
D3D11_TEX2D_SRV = struct("D3D11_TEX2D_SRV", MostDetailedMip=UINT, MipLevels=UINT)
D3D11_SHADER_RESOURCE_VIEW_DESC = struct(
    "D3D11_SHADER_RESOURCE_VIEW_DESC",
    Format=UINT,
    ViewDimension=UINT,
    Texture2D=D3D11_TEX2D_SRV,
    _rest_of_union=UINT * 2,
)
D3D11_SUBRESOURCE_DATA = struct(
    "D3D11_SUBRESOURCE_DATA", pSysMem=c_char_p, SysMemPitch=UINT, SysMemSlicePitch=UINT
)
D3D11_INPUT_ELEMENT_DESC = struct(
    "D3D11_INPUT_ELEMENT_DESC",
    SemanticName=c_char_p,
    SemanticIndex=UINT,
    Format=UINT,
    InputSlot=UINT,
    AlignedByteOffset=UINT,
    InputSlotClass=UINT,
    InstanceDataStepRate=UINT,
)
D3D11_MAPPED_SUBRESOURCE = struct(
    "D3D11_MAPPED_SUBRESOURCE", pData=POINTER_TO_ANY, RowPitch=UINT, DepthPitch=UINT
)
D3D11_RENDER_TARGET_BLEND_DESC = struct(
    "D3D11_RENDER_TARGET_BLEND_DESC",
    BlendEnable=BOOL,
    SrcBlend=UINT,
    DestBlend=UINT,
    BlendOp=UINT,
    SrcBlendAlpha=UINT,
    DestBlendAlpha=UINT,
    BlendOpAlpha=UINT,
    RenderTargetWriteMask=c_uint8,
)
D3D11_BLEND_DESC = struct(
    "D3D11_BLEND_DESC",
    AlphaToCoverageEnable=BOOL,
    IndependentBlendEnable=BOOL,
    RenderTarget=D3D11_RENDER_TARGET_BLEND_DESC * 8,
)
D3D11_VIEWPORT = struct(
    "D3D11_VIEWPORT",
    TopLeftX=c_float,
    TopLeftY=c_float,
    Width=c_float,
    Height=c_float,
    MinDepth=c_float,
    MaxDepth=c_float,
)

_OBJECT = POINTER_TO_ANY
_OBJECTS = POINTER(c_void_p)  # an array of them; `pointer` serves as an array of one

D3D11CreateDevice = Function(
    "d3d11.dll",
    "D3D11CreateDevice",
    _OBJECT,
    UINT,
    HANDLE,
    UINT,
    POINTER(UINT),
    UINT,
    UINT,
    OUT,
    POINTER(UINT),
    OUT,
)


class ID3D11Texture2D(IUnknown):
    IID = guid("6f15aaf2-d208-4e89-9ab4-489535d34f9c")


class ID3D11Device(IUnknown):
    CreateBuffer = Method(3, POINTER(D3D11_BUFFER_DESC), POINTER(D3D11_SUBRESOURCE_DATA), OUT)
    CreateTexture2D = Method(5, POINTER(D3D11_TEXTURE2D_DESC), POINTER_TO_ANY, OUT)
    CreateShaderResourceView = Method(7, _OBJECT, POINTER(D3D11_SHADER_RESOURCE_VIEW_DESC), OUT)
    CreateRenderTargetView = Method(9, _OBJECT, POINTER_TO_ANY, OUT)
    CreateInputLayout = Method(11, POINTER(D3D11_INPUT_ELEMENT_DESC), UINT, POINTER_TO_ANY, c_size_t, OUT)
    CreateVertexShader = Method(12, POINTER_TO_ANY, c_size_t, _OBJECT, OUT)
    CreatePixelShader = Method(15, POINTER_TO_ANY, c_size_t, _OBJECT, OUT)
    CreateBlendState = Method(20, POINTER(D3D11_BLEND_DESC), OUT)
    CheckFormatSupport = Method(29, UINT, POINTER(UINT))
    GetDeviceRemovedReason = Method(39, returns=INT)  # an HRESULT to report, not to check
    GetImmediateContext = Method(40, OUT, returns=None)


class ID3D11DeviceContext(IUnknown):
    PSSetShaderResources = Method(8, UINT, UINT, _OBJECTS, returns=None)
    PSSetShader = Method(9, _OBJECT, _OBJECTS, UINT, returns=None)
    VSSetShader = Method(11, _OBJECT, _OBJECTS, UINT, returns=None)
    Draw = Method(13, UINT, UINT, returns=None)
    Map = Method(14, _OBJECT, UINT, UINT, UINT, POINTER(D3D11_MAPPED_SUBRESOURCE))
    Unmap = Method(15, _OBJECT, UINT, returns=None)
    PSSetConstantBuffers = Method(16, UINT, UINT, _OBJECTS, returns=None)
    IASetInputLayout = Method(17, _OBJECT, returns=None)
    IASetVertexBuffers = Method(18, UINT, UINT, _OBJECTS, POINTER(UINT), POINTER(UINT), returns=None)
    IASetPrimitiveTopology = Method(24, UINT, returns=None)
    OMSetRenderTargets = Method(33, UINT, _OBJECTS, _OBJECT, returns=None)
    OMSetBlendState = Method(35, _OBJECT, POINTER(c_float), UINT, returns=None)
    RSSetViewports = Method(44, UINT, POINTER(D3D11_VIEWPORT), returns=None)
    CopyResource = Method(47, _OBJECT, _OBJECT, returns=None)
    ClearState = Method(110, returns=None)
    Flush = Method(111, returns=None)
