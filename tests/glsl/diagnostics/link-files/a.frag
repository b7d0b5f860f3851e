#version 330
uniform vec3 tint;
float ping(float x);
float missing();
float pong(float x) { return ping(x); }
void twice() {}
void main() { gl_FragDepth = pong(missing()); }
