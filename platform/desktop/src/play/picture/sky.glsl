// The sky, behind everything.
varying vec3 ray;

#ifdef VERTEX
uniform mat4 projection;
attribute vec2 position;

void main() {
    ray = (projection * vec4(position, 0.0, 1.0)).xyz;
    gl_Position = vec4(position, 0.0, 1.0);
}
#else
uniform vec4 sun;

void main() {
    vec3 way = normalize(ray);
    vec3 color = mix(HAZE, vec3(0.30, 0.54, 0.88), 1.0 - exp(-3.0 * max(way.y, 0.0)));
    float nearness = max(dot(way, -sun.xyz), 0.0);
    float glow = 0.25 * pow(nearness, 40.0) + smoothstep(0.9990, 0.9994, nearness);
    gl_FragColor = vec4(color + glow * sun.w * vec3(1.0, 0.92, 0.7), 1.0);
}
#endif
