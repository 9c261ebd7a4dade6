/* Linked against every library that abilock may load, so that `bundle.py` can ask the loader for them. */
int main(void)
{
	return 0;
}
