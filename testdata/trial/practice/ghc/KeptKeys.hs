-- Planted: one small ByteString in fifty is kept, and each holds a whole pinned block.
import Control.Exception (evaluate)
import qualified Data.ByteString.Char8 as Bytes
import Work

main :: IO ()
main = do
  keys <- foldM keep [] [1 .. 50000 :: Int]
  crunch 4000
  putStrLn ("kept bytes: " ++ show (sum (map Bytes.length keys)))
  where
    keep keys n = do
      fields <- forM [1 .. 50] $ \i -> evaluate (Bytes.replicate 64 (toEnum ((n + i) `mod` 128)))
      key <- evaluate (head fields)
      pure (key : keys)
