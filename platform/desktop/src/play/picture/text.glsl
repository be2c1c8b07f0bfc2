// Glyphs, and the tabs behind them.
varying vec2 texel;
varying vec4 ink;

#ifdef VERTEX
attribute vec3 position;
attribute vec2 in_texture;
attribute vec4 color;

void main() {
    texel = in_texture;
    ink = color;
    gl_Position = vec4(position, 1.0);
}
#else
uniform sampler2D image;

void main() {
    gl_FragColor = vec4(ink.rgb, ink.a * texture2D(image, texel).a);
    // What is not seen must leave no depth, or it would hide translucent things behind it.
    if (gl_FragColor.a < 0.01) discard;
}
#endif
