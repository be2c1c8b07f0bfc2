// The depth of each mesh as the sun sees it.
#ifdef VERTEX
uniform mat4 to_shadow, place;
attribute vec3 position;

void main() {
    gl_Position = to_shadow * place * vec4(position, 1.0);
}
#else
void main() {
    gl_FragColor = vec4(1.0);
}
#endif
