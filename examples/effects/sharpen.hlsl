// Adds the difference between each pixel and the mean of its four neighbours.
Texture2D source;
SamplerState bilinear;
float amount = 1.0;

float3 picture(float2 uv, float x, float y) {
    return source.Sample(bilinear, uv + float2(x, y) / iResolution.xy).rgb;
}

float4 Main(float2 uv : TEXCOORD0) : SV_Target {
    float3 around = picture(uv, 1, 0) + picture(uv, -1, 0) + picture(uv, 0, 1) + picture(uv, 0, -1);
    return float4(picture(uv, 0, 0) + amount * (picture(uv, 0, 0) - around / 4), 1);
}
