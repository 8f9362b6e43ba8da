// An entry point around an effect's `Main`, for Direct3D 11 and 9. effects.py fills in the marks.

#define YK_JOINED(letter, number) letter##number
#define YK_REGISTER(letter, number) register(YK_JOINED(letter, number))

#if YK_MODEL >= 4
cbuffer YkConstants : register(b0) { float4 yk_constants[YK_VECTORS]; };
Texture2D yk_picture : YK_REGISTER(t, YK_ALPHA_UNIT);
#define YK_INPUTS float4 yk_on_target : SV_Position, float2 yk_from_anchor : FROM_ANCHOR
#define YK_ALPHA yk_picture.Load(int3(yk_position.xy, 0)).a
#else
float4 yk_constants[YK_VECTORS] : register(c0);
sampler2D yk_picture : YK_REGISTER(s, YK_ALPHA_UNIT);
#define YK_INPUTS float2 yk_from_anchor : TEXCOORD0
#define YK_ALPHA tex2D(yk_picture, yk_uv.xy).a
#endif

#define YK_VECTOR(index) yk_constants[index]
#define YK_GLOBAL(type, name, value) static type name = value;
@GLOBALS@
@CODE@

float4 yk_shade(YK_INPUTS) : SV_Target {
    float4 yk_position = float4(floor(yk_from_anchor) + 0.5, 0.0, 1.0), yk_one = 1.0;
    float4 yk_uv = float4(yk_position.xy / iResolution.xy, 0.0, 1.0);
    @CALL@
    return float4(saturate(yk_color), YK_ALPHA);
}
