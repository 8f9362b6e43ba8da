// Undoes radial distortion. The radius is 1 at the corners, and a negative k1 corrects a barrel.
Texture2D source;
SamplerState bilinear;
float k1 = -0.2;
float k2 = 0.0;

float4 Main(float2 uv : TEXCOORD0) : SV_Target {
    float2 centre = iResolution.xy / 2, offset = uv * iResolution.xy - centre;
    float r2 = dot(offset, offset) / dot(centre, centre);
    return source.Sample(bilinear, (centre + offset * (1 + k1 * r2 + k2 * r2 * r2)) / iResolution.xy);
}
