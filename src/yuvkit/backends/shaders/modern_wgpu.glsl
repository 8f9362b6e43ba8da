// modern.glsl as GLSL 4.50, which wgpu translates for Vulkan, Metal and Direct3D 12.

#if VERTEX == 1
layout(location = 0) in vec4 corner;  // the position in clip space, then from the anchor
layout(location = 1) in vec4 constant;
layout(location = 0) out vec2 from_anchor;
layout(location = 1) flat out vec4 base;

void main() {
    gl_Position = vec4(corner.xy, 0.0, 1.0);
    from_anchor = corner.zw;
    base = constant;
}
#else
#define Texture utexture2D
#define LOAD(source, texel) texelFetch(source, texel, 0)
#define LOOP
#define BRANCH

layout(binding = 0) uniform Constants { ivec4 constants[VECTORS]; };
layout(binding = 1) uniform Texture texture_0;
layout(binding = 2) uniform Texture texture_1;
layout(binding = 3) uniform Texture texture_2;
layout(binding = 4) uniform Texture texture_3;
layout(binding = 5) uniform Texture texture_4;

#include "modern.glsl"

layout(location = 0) in vec2 from_anchor;
layout(location = 1) flat in vec4 base;
layout(location = 0) out Output color;

void main() {
    color = shade_pixel(from_anchor, base);
}
#endif
