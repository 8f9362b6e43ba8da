// The magnitude of luma's Sobel gradient.
Texture2D source;
SamplerState bilinear;
float gain = 1.0;

float luma(float2 uv, float x, float y) {
    return dot(source.Sample(bilinear, uv + float2(x, y) / iResolution.xy).rgb, float3(0.2126, 0.7152, 0.0722));
}

float4 Main(float2 uv : TEXCOORD0) : SV_Target {
    float2 gradient = 0;
    for (int i = -1; i <= 1; i++)
        gradient += (2 - abs(i)) * float2(luma(uv, 1, i) - luma(uv, -1, i), luma(uv, i, 1) - luma(uv, i, -1));
    return gain * length(gradient) / 4;
}
