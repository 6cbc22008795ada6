/* libstdc++'s containers and streams, and dynamic_cast. */
#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <unordered_map>

using std::cout;
static std::minstd_rand next;

static void use_containers(int rounds) {
  std::multimap<int, int> tree;
  std::unordered_map<std::string, int> table;
  std::list<int> ring, other;
  for (int round = 0; round < rounds; round++) {
    int key = next() % 200;
    bool grows = next() % 8 < (round / 400 % 2 ? 2 : 6);
    auto found = tree.lower_bound(key);
    if (grows)
      tree.emplace(key, round);
    else if (!tree.empty())
      tree.erase(found == tree.end() ? --found : found);
    table[std::to_string(key)] += round;
    ring.push_back(key);
    if (round % 50)
      continue;
    ring.sort();
    ring.reverse();
    other.splice(other.begin(), ring, ring.begin());
    ring.swap(other);
    size_t sum = 0;
    for (auto &entry : tree)
      sum = sum * 31 + entry.second;
    for (auto entry = tree.rbegin(); entry != tree.rend(); ++entry)
      sum = sum * 31 + entry->first;
    for (int value : other)
      sum = sum * 31 + value;
    cout << tree.size() << ' ' << table.size() << ' ' << table["7"] << ' ' << sum << '\n';
  }
}

static void use_streams(int rounds) {
  using std::ios;
  const ios::fmtflags flags[] = {ios::hex,       ios::oct,       ios::showbase,   ios::showpos,
                                 ios::left,      ios::internal,  ios::uppercase,  ios::fixed,
                                 ios::boolalpha, ios::showpoint, ios::scientific, ios::dec};
  const char *words[] = {"12",   "-7",          "0x1f",  "017",  "2.5e3", "1e", "-.5",
                         "true", "99999999999", "1e999", "word", "\n",    ","};
  for (int round = 0; round < rounds; round++) {
    ios::fmtflags chosen = ios::skipws;
    std::string input, word, line;
    for (int count = 0; count < 4; count++)
      chosen |= flags[next() % 12];
    for (int count = next() % 9; count; count--)
      input = input + words[next() % 13] + (count > 1 ? " " : "");

    std::ostringstream out;
    out.flags(chosen);
    int value = int(next() % 2000) - 1000;
    out << std::setfill('*') << std::setprecision(next() % 9) << std::setw(9) << value
        << std::setw(12) << value / 7.0 << std::setw(6) << bool(value & 1) << 5ul
        << std::complex<float>(1, -0.5);

    std::istringstream in(input);
    in.flags(chosen);
    double real = 0;
    bool truth = false;
    char text[4] = "";
    cout << out.str() << ' ' << (in >> value).rdstate();
    in.clear();
    cout << (in >> real).rdstate();
    in.clear();
    cout << (in >> truth).rdstate();
    in.clear();
    cout << (in >> word).rdstate();
    cout << in.ignore(2, ',').gcount();
    cout << in.getline(text, sizeof text).rdstate();
    in.clear();
    cout << std::getline(in, line).rdstate();
    cout << ' ' << value << ' ' << real << ' ' << truth << word << text << line << std::endl;
  }
  std::ofstream("file") << "first " << 2 << "\nrest\n";
  std::ifstream file("file");
  std::string word;
  int number;
  file >> word >> number;
  cout << word << number << file.tellg() << file.rdbuf() << std::ifstream("missing").fail() << '\n';
  std::cerr << "error " << 1 << '\n';
}

struct Root {
  virtual ~Root() = default;
};
struct Left : virtual Root {};
struct Right : virtual Root {};
struct Plain {
  virtual ~Plain() = default;
};
struct First : Plain {};
struct Second : Plain {};
struct Hidden {
  virtual ~Hidden() = default;
};
struct All : Left, Right, First, Second, private Hidden {
  Hidden *hidden() { return this; }
};

template <typename... Targets, typename From> static void cast(From *volatile from, All &all) {
  auto show = [&](void *found) { cout << (found ? (char *)found - (char *)&all : -1) << ' '; };
  (show(dynamic_cast<Targets *>(from)), ...);
  cout << typeid(*from).name() << '\n';
}

// NOLINTNEXTLINE(bugprone-exception-escape): an exception should end the test
int main(int, char **argv) {
  next.seed(std::atoi(argv[1]));
  use_containers(10 * std::stoi(argv[2]));
  use_streams(std::stoi(argv[2]));

  std::basic_ostringstream<unsigned char> bytes;
  bytes.put(200).put(7);
  cout << int(bytes.str()[0]) << ' ' << bytes.str().size() << '\n';

  All all;
  Left alone;
  cast<All, Left, Right, First, Plain, Hidden>(static_cast<Root *>(&all), all);
  cast<All, First, Second, Root>(static_cast<Plain *>(static_cast<Second *>(&all)), all);
  cast<All, Root>(all.hidden(), all);
  cast<All, Right>(static_cast<Root *>(&alone), all);

  std::random_device device;
  std::uniform_int_distribution<size_t> any;
  size_t first = any(device), second = any(device);
  cout << std::out_of_range("range").what() << (first != second)
       << (std::chrono::system_clock::now().time_since_epoch().count() > 0) << '\n';
}
