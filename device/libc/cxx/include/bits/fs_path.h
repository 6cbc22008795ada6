/* What std::filesystem::path leaves to libstdc++.so. A change edits the text, and splits it again.
 */
#pragma once

#include_next <bits/fs_path.h>

#include <vector>

namespace std {
namespace filesystem {
_GLIBCXX_BEGIN_NAMESPACE_CXX11

/* A path of several components points to these. Any other has its type in place of the pointer. */
struct path::_List::_Impl : vector<_Cmpt> {};

inline void path::_List::_Impl_deleter::operator()(_Impl *__parts) const noexcept {
  if (!(reinterpret_cast<uintptr_t>(__parts) & 3))
    delete __parts;
}

inline void path::_List::type(_Type __type) noexcept {
  if (__type == _Type::_Multi)
    _M_impl.reset(new _Impl);
  else
    _M_impl.reset(reinterpret_cast<_Impl *>(uintptr_t(__type)));
}

inline path::_List::_List() { type(_Type::_Filename); }
inline path::_List::_List(const _List &__other) { *this = __other; }

inline path::_List &path::_List::operator=(const _List &__other) {
  if (__other.type() == _Type::_Multi && __other._M_impl)
    _M_impl.reset(new _Impl(*__other._M_impl));
  else
    type(__other.type());
  return *this;
}

inline path::_Cmpt *path::_List::begin() noexcept { return _M_impl->data(); }
inline path::_Cmpt *path::_List::end() noexcept { return begin() + _M_impl->size(); }
inline const path::_Cmpt *path::_List::begin() const noexcept { return _M_impl->data(); }
inline const path::_Cmpt *path::_List::end() const noexcept { return begin() + _M_impl->size(); }

inline void path::_M_split_cmpts() {
  const string_type &__text = _M_pathname;
  if (__text.find('/') == __text.npos)
    return _M_cmpts.type(_Type::_Filename);
  if (__text.find_first_not_of('/') == __text.npos)
    return _M_cmpts.type(_Type::_Root_dir);
  _M_cmpts.type(_Type::_Multi);
  auto __add = [&](size_t __at, size_t __size, _Type __type) {
    _Cmpt &__part = _M_cmpts._M_impl->emplace_back();
    __part._M_pathname = __text.substr(__at, __size);
    __part._M_cmpts.type(__type);
    __part._M_pos = __at;
  };
  if (__text[0] == '/')
    __add(0, 1, _Type::_Root_dir);
  for (size_t __at = 0; (__at = __text.find_first_not_of('/', __at)) != __text.npos;) {
    size_t __end = __text.find('/', __at);
    __add(__at, __end - __at, _Type::_Filename);
    __at = __end;
  }
  if (__text.back() == '/')
    __add(__text.size(), 0, _Type::_Filename);
}

inline path &path::operator=(const path &__other) { return *this = path(__other); }

inline void path::_M_concat(string_view __text) { *this = path(_M_pathname + string_type(__text)); }

inline void path::_M_append(string_view __text) {
  if (__text.substr(0, 1) == "/")
    *this = path(string_type(__text));
  else
    *this = path(_M_pathname + (has_filename() ? "/" : "") + string_type(__text));
}

inline path &path::operator+=(const path &__other) { return _M_concat(__other.native()), *this; }
inline path &path::operator/=(const path &__other) { return _M_append(__other.native()), *this; }

inline bool path::has_root_name() const noexcept { return false; }
inline bool path::has_root_directory() const noexcept { return _M_pathname[0] == '/'; }
inline bool path::has_root_path() const noexcept { return has_root_directory(); }
inline bool path::has_filename() const noexcept { return !empty() && _M_pathname.back() != '/'; }
inline bool path::has_parent_path() const noexcept { return _M_type() != _Type::_Filename; }
inline bool path::has_relative_path() const noexcept {
  return !empty() && _M_type() != _Type::_Root_dir;
}

inline path path::root_name() const { return path(); }
inline path path::root_directory() const { return path(has_root_directory() ? "/" : ""); }
inline path path::root_path() const { return root_directory(); }

inline path path::relative_path() const {
  return has_relative_path() ? path(_M_pathname.substr(_M_pathname.find_first_not_of('/')))
                             : path();
}

inline path path::parent_path() const {
  if (_M_type() != _Type::_Multi)
    return _M_type() == _Type::_Root_dir ? *this : path();
  const _Cmpt &__last_kept = _M_cmpts.end()[-2];
  return path(_M_pathname.substr(0, __last_kept._M_pos + __last_kept.native().size()));
}

inline pair<const path::string_type *, size_t> path::_M_find_extension() const noexcept {
  if (!has_filename())
    return {nullptr, string_type::npos};
  const string_type &__name = _M_type() == _Type::_Multi ? _M_cmpts.end()[-1].native() : native();
  size_t __dot = __name.rfind('.');
  return {&__name, __dot == 0 || __name == ".." ? string_type::npos : __dot};
}

inline path &path::remove_filename() {
  return *this = path(_M_pathname.substr(0, _M_pathname.rfind('/') + 1));
}

inline path &path::replace_filename(const path &__name) {
  return *this = path(*this).remove_filename() / __name;
}

inline path &path::replace_extension(const path &__extension) {
  string_type __stem = _M_pathname.substr(0, _M_pathname.size() - extension().native().size());
  bool __needs_dot = !__extension.empty() && __extension.native()[0] != '.';
  return *this = path(__stem + (__needs_dot ? "." : "") + __extension.native());
}

inline int path::compare(const path &__other) const noexcept {
  if (has_root_directory() != __other.has_root_directory())
    return has_root_directory() ? 1 : -1;
  iterator __own = begin(), __theirs = __other.begin();
  if (has_root_directory())
    ++__own, ++__theirs;
  for (; __own != end() && __theirs != __other.end(); ++__own, ++__theirs)
    if (int __order = __own->native().compare(__theirs->native()))
      return __order;
  return (__own != end()) - (__theirs != __other.end());
}

inline int path::compare(string_view __text) const noexcept {
  return compare(path(string_type(__text)));
}

_GLIBCXX_END_NAMESPACE_CXX11
} // namespace filesystem
} // namespace std
