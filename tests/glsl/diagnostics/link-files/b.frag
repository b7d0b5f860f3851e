#version 330
uniform vec4 tint;
float pong(float x);
float ping(float x) { return pong(x); }
void twice() {}
