#include "unit.h"

#include "binary/symbol.h"

#define CHECK_FAIL "_ZN3c106detail14torchCheckFailEPKcS2_jRK"
#define NEW_STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

static const struct {
	const char *symbol, *family, *name, *shortened;
	enum string_abi abi;
} cases[] = {
	{ "_ZNK3c104Type14isSubtypeOfExtESt10shared_ptrIS0_EPSo", "c10", "c10::Type::isSubtypeOfExt",
	  "c10::Type::isSubtypeOfExt(...)" },
	{ "_ZN2at18SparseCUDATensorIdEv", "at", "at::SparseCUDATensorId", "at::SparseCUDATensorId()" },
	{ CHECK_FAIL "Ss", "c10", "c10::detail::torchCheckFail", "c10::detail::torchCheckFail(...)",
	  STRING_ABI_OLD },
	{ CHECK_FAIL NEW_STRING, "c10", "c10::detail::torchCheckFail", "c10::detail::torchCheckFail(...)",
	  STRING_ABI_CXX11 },
	{ "_ZN3c104nameB5cxx11Ev", "c10", "c10::name", "c10::name[abi:cxx11]()", STRING_ABI_CXX11 },
	{ "_ZN3ssl7makeSslEv", "ssl", "ssl::makeSsl", "ssl::makeSsl()" },
	{ "_ZN1a1BILi5EE3getESs", "a", "a::B::get", "a::B<5>::get(...)", STRING_ABI_OLD },
	{ "_ZNK2at6Tensor8data_ptrIfEEPT_v", "at", "at::Tensor::data_ptr", "at::Tensor::data_ptr<float>()" },
	{ "_ZN3c105ErrorD1Ev", "c10", "c10::Error", "c10::Error::~Error()" },
	{ "_ZTVN5torch8autograd4NodeE", "torch", "torch::autograd::Node",
	  "vtable for torch::autograd::Node" },
	{ "_ZTI6Widget", "Widget", "Widget", "typeinfo for Widget" },
	{ "_ZThn16_N5torch4Node3runEv", "torch", "torch::Node::run",
	  "non-virtual thunk to torch::Node::run()" },
	{ "_ZNSt6vectorIiSaIiEE5clearEv", "std", "std::vector::clear",
	  "std::vector<int, std::allocator<int> >::clear()" },
	{ "_Z5plaini", "", "plain", "plain(...)" },
	{ "_ZN3c106detail14torchChe", "c10", "c10::detail", "_ZN3c106detail14torchChe" },
	{ "?torchCheckFail@detail@c10@@YAXPEBD0I0@Z", "c10", "c10::detail::torchCheckFail",
	  "c10::detail::torchCheckFail(...)" },
	{ "??1Error@c10@@UEAA@XZ", "c10", "c10::Error", "c10::Error::~Error()" },
	{ "??$data_ptr@M@TensorBase@at@@QEBAPEAMXZ", "at", "at::TensorBase::data_ptr",
	  "at::TensorBase::data_ptr()" },
	{ "?size@?$ArrayRef@VTensor@at@@@c10@@QEBA_KXZ", "c10", "c10::ArrayRef::size",
	  "c10::ArrayRef::size()" },
	{ "?_singleton@UndefinedTensorImpl@c10@@0U12@A", "c10", "c10::UndefinedTensorImpl::_singleton",
	  "c10::UndefinedTensorImpl::_singleton" },
	{ "?plain@@YAHH@Z", "", "plain", "plain(...)" },
	{ "aoti_torch_empty", "aoti", "aoti_torch_empty", "aoti_torch_empty" },
	{ "__cudaRegisterVar", "cuda", "__cudaRegisterVar", "__cudaRegisterVar" },
	{ "THPVariable", "TH", "THPVariable", "THPVariable" },
	{ "MPI_Init", "MPI", "MPI_Init", "MPI_Init" },
};

static void names_are_read(void **state)
{
	AUTO(arena_release) struct arena arena = { 0 };
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct str symbol = str_of(cases[i].symbol);
		assert_str(symbol_family(symbol), cases[i].family);
		assert_str(symbol_qualified_name(&arena, symbol), cases[i].name);
		assert_str(symbol_shorten(&arena, symbol), cases[i].shortened);
		assert_int_equal(symbol_string_abi(symbol), cases[i].abi);
	}
}

static void both_string_abis_have_one_signature(void **state)
{
	AUTO(arena_release) struct arena arena = { 0 };
	const char *readable =
		"c10::detail::torchCheckFail(char const*, char const*, unsigned int, std::string const&)";
	assert_str(symbol_demangle(&arena, STR(CHECK_FAIL NEW_STRING)), readable);
	const char *signature = symbol_signature(&arena, str_of(readable)).data;
	assert_str(symbol_signature(&arena, STR(CHECK_FAIL NEW_STRING)), signature);
	assert_str(symbol_signature(&arena, STR(CHECK_FAIL "Ss")), signature);
}

static void a_name_that_doubles_at_each_step_comes_back_whole(void **state)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct buf name = { .arena = &arena };
	buf_add(&name, STR("_Z1f1PIiiE"));
	for (const char *id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *id; id++)
		buf_format(&name, "S_IS%c_S%c_E", *id, *id);
	assert_str(symbol_demangle(&arena, buf_str(&name)), name.items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_read),
		cmocka_unit_test(both_string_abis_have_one_signature),
		cmocka_unit_test(a_name_that_doubles_at_each_step_comes_back_whole),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
