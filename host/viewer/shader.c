#include "host/viewer/shader.h"

static const char preamble[] = "#version 330 core\n"
                               "uniform vec3 eye;\n"
                               "uniform mat4 offset_to_clip;\n"
                               "vec4 project(vec3 position) {\n"
                               "    return offset_to_clip * vec4(position - eye, 1);\n"
                               "}\n";

static const char plain_fill[] = "uniform vec4 color;\n"
                                 "out vec4 pixel;\n"
                                 "void main() {\n"
                                 "    pixel = vec4(color.rgb, 1) * color.a;\n"
                                 "}\n";

enum { MAX_LOG = 1024 };

static bool attach_stage(GLuint program, GLenum stage, const char *source, char log[MAX_LOG])
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const char *[]){preamble, source}, NULL);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, MAX_LOG, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled;
}

bool shader_build(const char *vertex, const char *fragment, GLuint *program, GError **error)
{
    char log[MAX_LOG] = "";
    GLint linked = GL_FALSE;
    *program = glCreateProgram();
    if (attach_stage(*program, GL_VERTEX_SHADER, vertex, log) &&
        attach_stage(*program, GL_FRAGMENT_SHADER, fragment ? fragment : plain_fill, log)) {
        glLinkProgram(*program);
        glGetProgramiv(*program, GL_LINK_STATUS, &linked);
        glGetProgramInfoLog(*program, MAX_LOG, NULL, log);
    }
    return linked || HOST_FAIL(error, "the OpenGL driver refuses a shader: %s", g_strchomp(log));
}

void shader_use(GLuint program, const camera *view)
{
    glUseProgram(program);
    glUniform3fv(glGetUniformLocation(program, "eye"), 1, view->eye.raw);
    glUniformMatrix4fv(glGetUniformLocation(program, "offset_to_clip"), 1, GL_FALSE,
                       (const float *)view->offset_to_clip.raw);
}

void shader_set_color(GLuint program, vec4s color)
{
    glUniform4fv(glGetUniformLocation(program, "color"), 1, color.raw);
}

vertex_buffer vertex_buffer_make(void)
{
    vertex_buffer vertices;
    glGenVertexArrays(1, &vertices.array);
    glGenBuffers(1, &vertices.buffer);
    vertex_buffer_bind(vertices);
    return vertices;
}

void vertex_buffer_bind(vertex_buffer vertices)
{
    glBindVertexArray(vertices.array);
    glBindBuffer(GL_ARRAY_BUFFER, vertices.buffer);
}
