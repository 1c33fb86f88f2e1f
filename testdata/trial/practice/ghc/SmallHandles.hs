-- Planted: two threads keep 16-byte pinned handles, allocated between pinned scratch buffers.
import Foreign
import Work

main :: IO ()
main = together (map device [1, 2 :: Int])
  where
    device n = do
      label ("device-" ++ show n)
      handles <- foldM (\kept _ -> (: kept) <$> open) [] [1 .. 20000 :: Int]
      crunch 3000
      mapM_ touchForeignPtr handles
    open = do
      replicateM_ 4 (allocaBytes 1000 (\scratch -> fillBytes scratch 0 1000))
      mallocForeignPtrBytes 16 :: IO (ForeignPtr Word8)
