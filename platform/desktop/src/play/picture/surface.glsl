// A mesh, lit by the sun and the sky. The eye is at the origin.
uniform vec4 switches;
varying vec3 point, facing;
varying vec4 base;

#ifdef VERTEX
uniform mat4 projection, place;
uniform vec4 paint;
attribute vec3 position, normal;
attribute vec4 color;

void main() {
    // Cofactors keep a normal on the front of its triangle under any scale, a mirroring one too.
    vec3 x = place[0].xyz, y = place[1].xyz, z = place[2].xyz;
    facing = normalize(mat3(cross(y, z), cross(z, x), cross(x, y)) * normal);
    point = (place * vec4(position, 1.0)).xyz;
    base = clamp(mix(color / 255.0, paint, switches.x), 0.0, 1.0);
    base.rgb = pow(base.rgb, vec3(2.2));
    gl_Position = projection * vec4(point, 1.0);
}
#else
uniform mat4 to_shadow;
uniform vec4 sun, eye;
uniform highp sampler2D image;

float lit_at(vec2 texel, float depth) {
    return step(depth, texture2D(image, (texel + 0.5) / SHADOW_TEXELS).r);
}

vec3 lit_row(vec2 texel, float depth) {
    vec2 aside = vec2(1.0, 0.0);
    return vec3(lit_at(texel - aside, depth), lit_at(texel, depth), lit_at(texel + aside, depth));
}

// The weights of three texels, for a point this far from the middle one.
vec3 spline(float off) {
    return vec3(0.5 * (0.5 - off) * (0.5 - off), 0.75 - off * off, 0.5 * (0.5 + off) * (0.5 + off));
}

// How much of the sun reaches this point, blended over nine texels and faded at the square's edge.
float sunlit(vec3 normal) {
    vec3 clip = (to_shadow * vec4(point + 0.05 * normal, 1.0)).xyz;
    vec2 at = (0.5 * clip.xy + 0.5) * SHADOW_TEXELS, texel = floor(at), up = vec2(0.0, 1.0);
    float depth = 0.5 * clip.z + 0.4999;
    mat3 rows = mat3(lit_row(texel - up, depth), lit_row(texel, depth), lit_row(texel + up, depth));
    float lit = dot(rows * spline(at.y - texel.y - 0.5), spline(at.x - texel.x - 0.5));
    float outside = smoothstep(0.85, 1.0, max(max(abs(clip.x), abs(clip.y)), abs(clip.z)));
    return max(lit, outside);
}

void main() {
    vec3 normal = normalize(gl_FrontFacing ? facing : -facing), color = base.rgb;
    float metres = length(point);
    if (switches.z > 0.5) {
        // Squares of a metre, without which walking on flat ground looks like standing.
        vec2 square = floor(point.xz + eye.xz);
        color *= 1.0 + 0.2 * (mod(square.x + square.y, 2.0) - 0.5) * exp(-metres / 20.0);
    }
    float direct = sun.w * (switches.y > 0.5 ? sunlit(normal) : 1.0);
    // Brighter than true at a slant, so that walls stand out under a high sun.
    float incidence = sin(1.5708 * max(dot(normal, -sun.xyz), 0.0));
    vec3 sky = mix(vec3(0.24, 0.22, 0.19), vec3(0.34, 0.40, 0.50), 0.5 + 0.5 * normal.y);
    color *= sky * (1.0 + 0.15 * normal.z) + vec3(0.85, 0.77, 0.62) * direct * incidence;
    float gleam = max(dot(normal, normalize(-sun.xyz - point / metres)), 0.0);
    color += 0.12 * direct * incidence * pow(gleam, 60.0);
    gl_FragColor = vec4(mix(HAZE, pow(color, vec3(1.0 / 2.2)), exp(-metres / 350.0)), base.a);
}
#endif
