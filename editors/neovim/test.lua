-- Drives the server from Neovim's own client: nvim --clean -l editors/neovim/test.lua, with glslc-rs on the PATH.

local here = vim.fs.dirname(debug.getinfo(1, "S").source:sub(2))
vim.lsp.config("glslc_rs", dofile(here .. "/glslc_rs.lua"))
vim.lsp.enable("glslc_rs")
vim.cmd("filetype on")

local folder = vim.fn.tempname() .. " shaders"
vim.fn.mkdir(folder, "p")
vim.fn.writefile({ 'version = "330"' }, folder .. "/glslc-rs.toml")
vim.fn.writefile({ "// Twice as much.", "float twice(float x) { return 2.0 * x; }" }, folder .. "/util.glsl")
vim.fn.writefile({
  '#include "util.glsl"',
  "out vec4 color;",
  "void main() { /* é😀 */ color = vec4(twise(1.0)); }",
}, folder .. "/a.frag")
vim.cmd.edit(vim.fn.fnameescape(folder .. "/a.frag"))

---@param what string
---@param condition fun(): boolean
local function wait_for(what, condition)
  assert(vim.wait(10000, condition, 10), "timed out waiting for " .. what)
end

---@param count integer
local function wait_for_diagnostics(count)
  wait_for(count .. " diagnostics", function()
    return #vim.diagnostic.get(0) == count
  end)
end

---@return string
local function line()
  return vim.api.nvim_get_current_line()
end

wait_for_diagnostics(1)
local error = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { error.lnum + 1, error.col })
assert(vim.fn.expand("<cword>") == "twise", "the error is misplaced")

vim.lsp.buf.code_action({ apply = true })
wait_for_diagnostics(0)
assert(line():find("vec4(twice(1.0))", 1, true), line())

local client = vim.lsp.get_clients({ bufnr = 0 })[1]
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
local hover = assert(client:request_sync("textDocument/hover", position, 10000, 0)).result
assert(hover.contents.value:find("Twice as much.", 1, true), hover.contents.value)

vim.lsp.buf.rename("doubled")
wait_for("the rename", function()
  return line():find("doubled", 1, true) ~= nil
end)

vim.lsp.buf.definition()
wait_for("the definition in the unsaved header", function()
  return line() == "float doubled(float x) { return 2.0 * x; }"
end)

client:stop()
print("Neovim: ok\n")
